"""The page's own API. Each operation only shows or calls the core; none names or sets a command."""
