"""The stdio transport. A client waits for `tools/list` before anything else, so the inbox is imported after that."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import re
import signal
import sys
from collections.abc import AsyncIterator, Callable, Hashable
from typing import TYPE_CHECKING, Any, Self

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import methods

from connectors.link import Context, Link
from connectors.receipts import Cancels, Receipt
from settings.errors import HandraiseError
from settings.log import log
from settings.surrogates import without_lone_surrogates

if TYPE_CHECKING:
    from connectors.call_waiter import CallWaiter

_CLIENT_NAME = re.compile(r'clientInfo"\s*:\s*\{[^{}]*?"name"\s*:\s*"([^"\\]*)"')
_LAST_WRITE_SECONDS = 1
_SDK_CHECKS = (methods.validate_client_request, methods.serialize_server_result)  # each builds its models on first use


class Stdio:
    """The link over standard input and output. It does the writing itself, to know when a result is really out."""

    is_stdio = True

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(1), "wb", buffering=0)
        self._writing = anyio.Lock(fast_acquire=True)
        self._receipts: dict[Hashable, Receipt] = {}
        self._cancels, self._client_name = Cancels(), ""
        self._broken = False
        self._waiter: CallWaiter | None = None
        self._warming: asyncio.TimerHandle | None = None
        self._input = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        os.dup2(2, 1)  # a stray print must miss the wire
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # and a child must not read from it

    async def lines(self) -> AsyncIterator[str]:
        async for line in anyio.wrap_file(self._input):
            if self._warming is None and (name := _CLIENT_NAME.search(line)):
                self._client_name = name[1]
            if receipt := self._receipts.pop(self._cancels.read(line), None):
                receipt.unwritten("the call was cancelled")
            yield without_lone_surrogates(line)

    def waiter(self) -> CallWaiter:
        from connectors.call_waiter import CallWaiter

        self._waiter = self._waiter or CallWaiter.join("server")
        return self._waiter

    def connection(self, context: Context) -> str:
        return ""

    def when_written(self, context: Context, receipt: Receipt) -> None:
        if self._cancels.was_cancelled(call := ("", context.request_id)):
            receipt.unwritten("the call was cancelled")
        else:
            self._receipts[call] = receipt

    def is_broken(self, context: Context) -> bool:
        return self._broken

    async def send(self, item: SessionMessage, /) -> None:
        message = item.message
        is_response = isinstance(message, types.JSONRPCResponse | types.JSONRPCError)
        call = ("", getattr(message, "id", None)) if is_response else None
        # Shielded, and under the lock until it is recorded: neither a cancel nor a signal comes between the two.
        with anyio.CancelScope(shield=True):
            async with self._writing:
                if self._cancels.was_cancelled(call):
                    return
                receipt = self._receipts.pop(call, None)
                await self._write(message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")
                if receipt and (self._broken or not hasattr(message, "result")):
                    receipt.unwritten("the client has gone" if self._broken else "protocol error")
                elif receipt:
                    self._cancels.record_written(call, receipt)
        if self._warming is None:  # after the first response, and the listing that follows it at once
            self._warming = asyncio.get_running_loop().call_later(0.05, self._warm_up)

    async def write(self, line: str) -> None:
        async with self._writing:
            await self._write(line)

    async def _write(self, line: str) -> None:
        self._broken = not await anyio.to_thread.run_sync(self._write_all, memoryview(line.encode()))

    def _write_all(self, data: memoryview) -> bool:
        try:
            while data:
                data = data[self._wire.write(data) or 0 :]
        except OSError:
            return False
        return True

    async def flush(self) -> None:
        """Do nothing. With `write`, this makes us the file on which the SDK rejects malformed requests."""

    def _warm_up(self) -> None:
        """Start the window, list this client as connected, and load what the first call would otherwise wait for."""
        try:
            self.waiter().ui.prewarm()
            from clients import table
            from connectors import mcp_caller, tool_call

            tool_call.announce(self.waiter(), mcp_caller.of_own_client(table.introduced_as(self._client_name)))
            self.waiter().start_codex_relay()
        except HandraiseError as error:
            log.error("the inbox is not usable: %s", error)
        for model in (types.CallToolRequestParams, types.CallToolResult, types.TextContent, types.ImageContent):
            model.model_rebuild()
        for version, check in itertools.product(("2025-11-25", "2026-07-28"), _SDK_CHECKS):
            with contextlib.suppress(ValueError):
                check("tools/call", version, {})

    async def shut_down(self, reason: str) -> None:
        """End the process, once a result that is being written has been recorded."""
        with anyio.move_on_after(_LAST_WRITE_SECONDS, shield=True):
            await self._writing.acquire()
        log.info("server ends: %s", reason)
        for receipt in self._receipts.values():
            receipt.unwritten(reason)
        if self._waiter:
            self._waiter.process.leave()
        os._exit(0)  # the thread that reads standard input would hold up an ordinary exit

    async def aclose(self) -> None:
        """Do nothing: the wire closes with the process."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


async def serve(build: Callable[[Link], Server[Any]]) -> None:
    """Serve until the client leaves, then end the process."""
    link = Stdio()
    endings: list[asyncio.Task[None]] = []

    def end_soon(reason: str) -> None:
        endings.append(asyncio.create_task(link.shut_down(reason)))

    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, end_soon, number.name)
    server = build(link)
    async with stdio_server(link.lines(), link) as (incoming, _unused):  # type: ignore[arg-type]
        await server.run(incoming, link, server.create_initialization_options())
        await link.shut_down("end of input")
