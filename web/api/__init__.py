"""The page's own API. Each operation only shows or calls the inbox; none names, sets or runs a command."""

from web.api import access, archive, asked, drafting, noting, preferences

OPERATIONS = [each for module in (access, asked, drafting, noting, archive, preferences) for each in module.api]
