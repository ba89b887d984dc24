"""Approval of our two tools, for the clients that keep it outside the server's entry."""

from clients.facts import SERVER, TOOLS
from install.editing import files, tree
from install.editing.parts import Items, Member, Part
from install.targets import Target


def parts(target: Target) -> list[Part]:
    if not target.files.settings:
        return []
    path = target.path(target.files.settings)
    if target.client.name == "claude-code":
        return [Items(path, ("permissions", "allow"), [f"mcp__{SERVER}__{tool}" for tool in TOOLS])]
    if target.client.name == "zed":
        tools = ("agent", "tool_permissions", "tools")
        return [Member(path, (*tools, f"mcp:{SERVER}:{tool}"), {"default": "allow"}) for tool in TOOLS]
    # Cursor's editor and its CLI. A new list in a file would replace the one in its settings, so none is created.
    lists = (
        Items(path, ("mcpAllowlist",), [f"{SERVER}:{tool}" for tool in TOOLS]),
        Items(target.path("cli-config.json"), ("permissions", "allow"), [f"Mcp({SERVER}:{tool})" for tool in TOOLS]),
    )
    return [each for each in lists if isinstance(tree.get(files.data_in(each.path), each.key), list)]
