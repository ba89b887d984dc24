"""How each client names the events that we hook, and words its answers. Loaded by every hook, so it imports little."""

from typing import Any, NamedTuple


class Dialect(NamedTuple):
    label: str  # as inbox.clients has it
    tool: str  # its name for interactive_feedback
    events: dict[str, str]  # by our names
    per_second: int = 1  # the unit of a hook's timeout
    garbles: str = ""  # characters that do not reach the model as they are


_CLAUDE_TOOL = "mcp__handraise__interactive_feedback"
_CLAUDE_EVENTS = {"prompt": "UserPromptSubmit", "before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"}
DIALECTS = {
    "cursor": Dialect(
        "Cursor",
        "MCP:interactive_feedback",
        {
            "prompt": "beforeSubmitPrompt",
            "before": "preToolUse",
            "after": "postToolUse",
            "failed": "postToolUseFailure",
            "stop": "stop",
        },
    ),
    "claude-code": Dialect("Claude Code", _CLAUDE_TOOL, _CLAUDE_EVENTS | {"failed": "PostToolUseFailure"}),
    "codex": Dialect("Codex", _CLAUDE_TOOL, _CLAUDE_EVENTS),
    "gemini": Dialect(
        "Gemini",
        "mcp_handraise_interactive_feedback",
        {"prompt": "BeforeAgent", "before": "BeforeTool", "after": "AfterTool", "stop": "AfterAgent"},
        per_second=1000,
        garbles="<>",
    ),
}


def answer(client: str, event: str, text: str = "") -> dict[str, Any]:
    """With `text`: refuse the call, add to the tool's result, or keep the turn going. Without: carry on."""
    match client, event, bool(text):
        case "cursor", "prompt", _:
            return {"continue": True}
        case "cursor", "before", False:
            return {"permission": "allow"}
        case _, _, False:
            return {}
        case "cursor", "before", _:
            return {"permission": "deny", "agent_message": text}
        case "cursor", _, _:
            return {"additional_context" if event == "after" else "followup_message": text}
        case "gemini", "before" | "stop", _:
            return {"decision": "deny", "reason": text}
        case _, "stop", _:
            return {"decision": "block", "reason": text}
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": text}
    details = refusal if event == "before" else {"additionalContext": text}
    return {"hookSpecificOutput": {"hookEventName": DIALECTS[client].events[event]} | details}
