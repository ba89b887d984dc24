"""The page's own API. Each operation only shows or calls the core; none names or sets a command."""

from web.api import access, archive, asked, drafting, noting, preferences, supervising

OPERATIONS = [
    each for module in (access, asked, drafting, noting, archive, preferences, supervising) for each in module.api
]
