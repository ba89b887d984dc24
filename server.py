"""The MCP server: two tools, served over stdio here and over HTTP by `web`. `uv run server.py` starts it.

A client waits for `tools/list` before anything else, so the inbox is imported only after that has been answered.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import importlib
import itertools
import json
import os
import platform
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, Self

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage
from mcp_types import methods

from settings import environment
from settings import log as logs
from settings.errors import HandraiseError
from settings.log import log
from settings.product import VERSION

if TYPE_CHECKING:
    from inbox.agents import Caller
    from inbox.desk import Desk

Context = ServerRequestContext[Any, Any]

INSTRUCTIONS = (
    "Call interactive_feedback to ask the user a question, or to report before you end your turn. It waits for them; "
    "its result is the user speaking. On [waiting] or [note], call it again with the resume token. "
    "Silence is no approval."
)
_DESCRIPTION = (
    "Show a question or a report to the user in a window and wait for their reply (text, choices, screenshots). "
    "Use it when you need a decision, and before you end your turn. The result starts with a status: "
    "[answered] the user's own words; [done] end your turn; [dismissed] closed unanswered, not an approval; "
    "[waiting] no answer yet, call again with the given resume token; "
    "[note] written earlier, not an answer, the question stays open; [automatic] not from the user, approves nothing."
)


def _text(description: str = "") -> dict[str, Any]:
    return {"type": "string", "description": description} if description else {"type": "string"}


def _list(items: dict[str, Any], description: str = "") -> dict[str, Any]:
    return _text(description) | {"type": "array", "items": items}


def _object(required: str, **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [required]}


_OPTION = _object("label", label=_text(), description=_text(), recommended={"type": "boolean"})
_ARGUMENTS = {
    "message": _text("What to show, in Markdown. Required unless resuming."),
    "predefined_options": _list(_text(), "Choices; any number may be ticked."),
    "questions": _list(
        _object("question", question=_text(), options=_list(_OPTION), multiple={"type": "boolean"}),
        "Several questions at once; one choice each unless multiple.",
    ),
    "files": _list(_text(), "Paths to show: pictures, text, or a changed file's git diff."),
    "project_directory": _text("The project's absolute path."),
    "resume": _text("The token from an earlier result."),
}
_REPORT_ARGUMENTS = {
    "original_task": _text("The task as the user gave it."),
    "intention": _text("What you will do next."),
    "task_complete": {"type": "boolean"},
}


_SDK_CHECKS = (methods.validate_client_request, methods.serialize_server_result)  # each builds its models on first use


class Link(Protocol):
    """What the tools need from the transport that carries them."""

    is_stdio: bool  # else the caller may be on another machine

    def desk(self) -> Desk: ...

    def conversation(self, context: Context) -> str:
        """Tells this connection's agents from others in the same process."""

    def when_written(self, context: Context, report: Callable[[str], None]) -> None:
        """Call `report` once the response is out, with "" or with the reason why it never will be."""

    def is_broken(self, context: Context) -> bool:
        """Whether the last message to this caller could not be written."""


def build(link: Link) -> Server[Any]:
    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name == "interactive_feedback":
                return await _interactive_feedback(link, context, params.arguments or {})
            if params.name == "get_system_info":
                return _system_info()
            cause = f"There is no tool {params.name!r}; use interactive_feedback."
        except HandraiseError as error:
            log.warning("a call failed: %s", error)
            cause = str(error)
        except Exception as error:  # noqa: BLE001 - the process boundary: the agent must hear of it
            log.exception("a call failed unexpectedly")
            cause = f"An internal error ({type(error).__name__}); `handraise logs` has the details."
        text = f"Handraise got no answer from the user. {cause}\nIf you cannot mend this, ask in your chat instead."
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)

    return Server(
        "handraise", version=VERSION, instructions=INSTRUCTIONS, on_list_tools=_list_tools, on_call_tool=call_tool
    )


async def _list_tools(context: Context, params: object) -> types.ListToolsResult:
    from settings import file, supervision

    arguments = _ARGUMENTS | (_REPORT_ARGUMENTS if supervision.is_on(file.current()) else {})
    harmless = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    ask = types.Tool(
        name="interactive_feedback",
        description=_DESCRIPTION,
        input_schema={"type": "object", "properties": arguments},
        annotations=harmless,
        _meta={"anthropic/alwaysLoad": True},
    )
    info = types.Tool(
        name="get_system_info",
        description="The platform, Handraise's version, and where questions are shown.",
        input_schema={"type": "object", "properties": {}},
        annotations=harmless,
    )
    return types.ListToolsResult(tools=[ask, info])


async def _interactive_feedback(link: Link, context: Context, arguments: dict[str, Any]) -> types.CallToolResult:
    from content.picture import image_path, mime_type
    from supervisor.asking import ask

    async def heartbeat(waited: float) -> bool:
        await context.session.report_progress(waited, message="Waiting for the user")
        return not link.is_broken(context)

    desk = link.desk()
    caller = await _caller(link, context, arguments)
    handover = await ask(desk, caller, arguments, heartbeat if _sends_progress(context) else None)
    link.when_written(context, lambda failure: desk.settle(handover, failure))
    text, images = handover.result.text, list[types.ContentBlock]()
    for path in map(image_path, handover.result.images):
        try:
            images.append(
                types.ImageContent(data=base64.b64encode(path.read_bytes()).decode(), mime_type=mime_type(path))
            )
        except OSError:  # the words must still arrive
            text += f"\n(The image {path} could not be read.)"
    return types.CallToolResult(content=[types.TextContent(text=text), *images])


def _system_info() -> types.CallToolResult:
    from inbox import surface

    info = {"platform": platform.system(), "handraise": VERSION, "surface": surface.planned()}
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(info))])


def _sends_progress(context: Context) -> bool:
    return (context.meta or {}).get("progress_token") is not None


async def _caller(link: Link, context: Context, arguments: dict[str, Any]) -> Caller:
    from inbox import clients, projects
    from inbox.agents import Caller
    from inbox.arguments import text_argument

    introduction = context.session.client_params
    name = introduction.client_info.name if introduction else ""
    client = clients.identify(name, stdio=link.is_stdio, sends_progress=_sends_progress(context))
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


class Stdio:
    """The link over standard input and output. It does the writing itself, to know when a result is really out."""

    is_stdio = True

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(1), "wb", buffering=0)
        self._writing = anyio.Lock(fast_acquire=True)
        self._reports: dict[types.RequestId | None, Callable[[str], None]] = {}
        self._broken = False
        self._desk: Desk | None = None
        self._warming: asyncio.TimerHandle | None = None
        os.dup2(2, 1)  # a stray print must miss the wire

    def desk(self) -> Desk:
        from inbox.desk import Desk

        self._desk = self._desk or Desk.join("server")
        return self._desk

    def conversation(self, context: Context) -> str:
        return ""

    def when_written(self, context: Context, report: Callable[[str], None]) -> None:
        self._reports[context.request_id] = report

    def is_broken(self, context: Context) -> bool:
        return self._broken

    async def send(self, item: SessionMessage, /) -> None:
        message, failure = item.message, "the call was cancelled"
        is_response = isinstance(message, types.JSONRPCResponse | types.JSONRPCError)
        report = self._reports.pop(getattr(message, "id", None), None) if is_response else None
        try:
            await self.write(message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")
            failure = "the client has gone" if self._broken else "" if hasattr(message, "result") else "protocol error"
        finally:
            if report:
                report(failure)
        if self._warming is None:  # after the first response, and the listing that follows it at once
            self._warming = asyncio.get_running_loop().call_later(0.05, self._warm_up)

    async def write(self, line: str) -> None:
        async with self._writing:
            self._broken = not await anyio.to_thread.run_sync(self._write_all, memoryview(line.encode()))

    def _write_all(self, data: memoryview) -> bool:
        try:
            while data:
                data = data[self._wire.write(data) or 0 :]
        except OSError:
            return False
        return True

    async def flush(self) -> None:
        """With `write`, this is the file on which the SDK rejects malformed requests."""

    def _warm_up(self) -> None:
        """Starts the window, and loads what the first call would otherwise wait for."""
        try:
            self.desk().surface.prewarm()
        except HandraiseError as error:
            log.error("the inbox is not usable: %s", error)
        importlib.import_module("supervisor.asking")
        for model in (types.CallToolRequestParams, types.CallToolResult, types.TextContent, types.ImageContent):
            model.model_rebuild()
        for version, check in itertools.product(("2025-11-25", "2026-07-28"), _SDK_CHECKS):
            with contextlib.suppress(ValueError):
                check("tools/call", version, {})

    def hang_up(self, reason: str) -> None:
        log.info("server ends: %s", reason)
        for report in self._reports.values():
            report(reason)
        if self._desk:
            self._desk.presence.leave()
        os._exit(0)  # the thread that reads standard input would hold up an ordinary exit

    async def aclose(self) -> None:
        """The wire closes with the process."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


async def _serve_stdio() -> None:
    link = Stdio()
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, link.hang_up, number.name)
    server = build(link)
    async with stdio_server(stdout=link) as (incoming, _unused):  # type: ignore[arg-type]
        await server.run(incoming, link, server.create_initialization_options())
        link.hang_up("end of input")


def main() -> None:
    environment.recover()
    logs.start("server")
    anyio.run(_serve_stdio)


if __name__ == "__main__":
    main()
