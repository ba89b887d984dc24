"""How long a call may wait for its client, and how often it shows that it is alive."""

import math
import os

from clients import table
from clients.facts import Client
from settings.log import log


def for_call(name: str, *, stdio: bool, sends_progress: bool) -> Client:
    """The client of that name, with the soft timeout that holds for this call."""
    client = table.introduced_as(name)
    if (configured := _configured_timeout()) is not None:
        return client._replace(soft_timeout=configured)
    # Only over stdio is our environment the client's.
    if stdio and name == "cursor-vscode" and "WORKSPACE_FOLDER_PATHS" in os.environ:
        return client._replace(soft_timeout=3_500)  # the IDE; its CLI gives up after 60 s
    if stdio and name == "claude-code" and os.environ.get("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS") == "0":
        return client._replace(soft_timeout=86_000 if sends_progress else 1_750)
    return client


def terminal() -> Client:
    """The client that stands for `handraise ask`. It waits without end unless it is told otherwise."""
    return table.TERMINAL._replace(soft_timeout=_configured_timeout() or 0)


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
