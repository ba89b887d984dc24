"""The agents' side: a tool call's handling, the stdio transport, and the clients' hooks."""
