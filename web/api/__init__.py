"""The page's own API. Each operation only shows or calls the core; none names or sets a command."""

from web.api import access, drafts, history, notes, preferences, questions, supervision

OPERATIONS = [
    each for module in (access, questions, drafts, notes, history, preferences, supervision) for each in module.api
]
