"""Works out who makes an MCP call: the client, the project and the chat."""

import contextlib
import os
from typing import Any

import anyio
import mcp_types as types
from mcp.shared.exceptions import MCPError

from clients import timing
from connectors.arguments import text_argument
from connectors.link import Context, Link
from inbox import projects
from inbox.models import Caller


def sends_progress(context: Context) -> bool:
    return (context.meta or {}).get("progress_token") is not None


async def identify(link: Link, context: Context, arguments: dict[str, Any]) -> Caller:
    introduction = context.session.client_params
    name = introduction.client_info.name if introduction else ""
    client = timing.for_call(name, stdio=link.is_stdio, sends_progress=sends_progress(context))
    conversation = str((context.meta or {}).get("threadId") or link.conversation(context))
    named = text_argument(arguments, "project_directory").strip()
    if not link.is_stdio:
        return Caller(client, projects.as_named(named), conversation, remote=True)
    base = "" if projects.is_absolute(named) else await _workspace(context)
    return Caller(client, projects.canonical(named, base), conversation)


async def _workspace(context: Context) -> str:
    """The client's own idea of the project; "" for our working directory."""
    capabilities = context.session.client_capabilities
    if capabilities and capabilities.roots and context.session.can_send_request:
        with anyio.move_on_after(1), contextlib.suppress(MCPError, ValueError):
            if roots := (await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)).roots:
                return str(roots[0].uri)
    folders = os.environ.get("WORKSPACE_FOLDER_PATHS", "")  # Cursor's, separated by commas
    return os.environ.get("CLAUDE_PROJECT_DIR") or (folders if os.path.isdir(folders) else folders.split(",")[0])  # noqa: PTH112
