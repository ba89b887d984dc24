"""Words a hook's answer as each client expects it."""

from typing import Any

from clients.table import HOOKS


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
    return {"hookSpecificOutput": {"hookEventName": HOOKS[client].events[event]} | details}
