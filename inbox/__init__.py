"""The core: every rule about questions, answers, notes and history. No Qt, no MCP."""
