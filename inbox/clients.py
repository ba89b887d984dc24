"""What each known client can take: how long it waits, and how large a result may be."""

import math
import os
from dataclasses import dataclass, replace

from settings.log import log


@dataclass(frozen=True)
class Client:
    label: str
    soft_timeout: float = 50  # seconds; 0 for none
    idle_limit: float = math.inf  # it gives up after this long without progress
    text_bytes: int = 30_000
    text_lines: int = 1_900
    image_bytes: int = 5_500_000  # before base64; stays under the 8 MiB that Codex and Cline read
    image_count: int = 40
    abandons_silently: bool = True  # it may drop a call without a cancel


# By the start of clientInfo.name, in lower case. Each timeout is just under the client's default.
_KNOWN = {
    "cursor": Client("Cursor"),
    "claude-code": Client("Claude Code", 110, idle_limit=300, image_count=8),  # 25,000 tokens, images included
    "claude-ai": Client("Claude Desktop", image_bytes=700_000, abandons_silently=False),
    "local-agent-mode": Client("Claude Desktop", image_bytes=700_000, abandons_silently=False),
    "codex": Client("Codex", 290, text_bytes=9_000, abandons_silently=False),
    "gemini-cli": Client("Gemini", 590),
    "visual studio code": Client("VS Code", 0, abandons_silently=False),
    "github-copilot": Client("Copilot", 170),
    "cline": Client("Cline", text_bytes=7_500),
    "@cline": Client("Cline", text_bytes=7_500),
    "roo code": Client("Roo Code"),
    "opencode": Client("opencode", idle_limit=60, abandons_silently=False),
    "zed": Client("Zed"),
    "windsurf": Client("Windsurf"),
    "inspector": Client("Inspector", abandons_silently=False),
}
_NO_LIMIT = 2**62
_TERMINAL = Client("Terminal", 0, math.inf, _NO_LIMIT, _NO_LIMIT, _NO_LIMIT, _NO_LIMIT, abandons_silently=False)


def identify(name: str, *, stdio: bool, sends_progress: bool) -> Client:
    """The client of that name, with the soft timeout that holds for this call."""
    client = by_name(name)
    if (configured := _configured_timeout()) is not None:
        return replace(client, soft_timeout=configured)
    # Only over stdio is our environment the client's.
    if stdio and name == "cursor-vscode" and "WORKSPACE_FOLDER_PATHS" in os.environ:
        return replace(client, soft_timeout=3_500)  # the IDE; its CLI gives up after 60 s
    if stdio and name == "claude-code" and os.environ.get("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS") == "0":
        return replace(client, soft_timeout=86_000 if sends_progress else 1_750)
    return client


def terminal() -> Client:
    """`handraise ask`, which waits for as long as it takes unless it is told otherwise."""
    return replace(_TERMINAL, soft_timeout=_configured_timeout() or 0)


def by_name(name: str) -> Client:
    known = (client for start, client in _KNOWN.items() if name.lower().startswith(start))
    return next(known, Client(" ".join(name.split())[:40] or "Agent"))


def by_label(label: str) -> Client:
    return next((client for client in (*_KNOWN.values(), _TERMINAL) if client.label == label), Client(label))


def _configured_timeout() -> float | None:
    if not (text := os.environ.get("HANDRAISE_SOFT_TIMEOUT", "").strip()):
        return None
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    log.warning("HANDRAISE_SOFT_TIMEOUT=%r is not a number of seconds; using the client's default", text)
    return None


def heartbeat_interval(client: Client, waited: float) -> float:
    usual = 10 if waited < 600 else 60 if waited < 3_600 else 300
    return min(usual, client.idle_limit / 3)
