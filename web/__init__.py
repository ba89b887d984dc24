"""HTTP: the page, MCP over HTTP and the OpenAI-compatible endpoint."""
