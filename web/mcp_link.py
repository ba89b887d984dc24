"""`/mcp`: the tools of server.py over Streamable HTTP."""

import asyncio
import contextlib
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope, Send

import connectors.tool_call  # noqa: F401 - server.py imports it late, and the first call would pay for it
import server
from connectors.call_waiter import CallWaiter
from connectors.link import Context
from connectors.receipts import Cancels, Receipt
from web.json_bodies import MAX_BODY_BYTES
from web.mcp_sessions import Sessions

_SESSION_SECONDS = 24 * 3600  # an agent may work for hours between calls, and few clients recover from a lost session
_STOPPED = "Handraise's web server was stopped, and got no answer from the user. Ask in your chat instead."


class _Exchange:
    """One HTTP request. The SDK does not tell whether a result was written, so this watches the connection."""

    def __init__(self, receive: Receive, send: Send, session: str, cancels: Cancels) -> None:
        self._receive, self._send, self._session, self._cancels = receive, send, session, cancels
        self.request_id: object = None
        self.is_over = False
        self.call: anyio.CancelScope | None = None
        self.receipt: Receipt | None = None

    async def receive(self) -> Message:
        message = await self._receive()
        self.is_over |= message["type"] == "http.disconnect"
        if self._session:  # without one, a request's id means nothing, and a client cancels by closing the connection
            self._cancels.read(message.get("body", b"")[:10_001].decode(errors="replace"), self._session)
        return message

    async def send(self, message: Message) -> None:
        # Inside a JSON string the quotes would be escaped, so only the response itself holds these bytes.
        if not (self.receipt and b'"result":' in message.get("body", b"")):
            return await self._send(message)
        await self._send({**message, "more_body": True})
        rest = {"type": "http.response.body", "more_body": True}
        await self._send(rest)  # returns once a large result has drained
        if self.receipt and not self.is_over:
            self._cancels.record_written((self._session, self.request_id), self.receipt)
            self.receipt = None
        if not message.get("more_body"):
            await self._send(rest | {"more_body": False})
        return None

    def end(self) -> None:
        """End the call. No stream is ever resumed, so one whose connection has closed can deliver nothing."""
        self.is_over = True
        if self.receipt:
            self.receipt.unwritten("the connection closed")
            self.receipt = None
        if self.call:
            self.call.cancel()


class HttpLink:
    is_stdio = False

    def __init__(self, waiter: CallWaiter) -> None:
        self._waiter, self.sessions = waiter, Sessions(waiter)
        self._cancels = Cancels()
        self._calls: dict[_Exchange, asyncio.Event] = {}
        tools = server.build(self)
        entry = tools.get_request_handler("tools/call")
        assert entry
        self._call_tool = entry.handler
        tools.add_request_handler("tools/call", entry.params_type, self._call_while_connected)
        self.manager = StreamableHTTPSessionManager(
            tools, session_idle_timeout=_SESSION_SECONDS, max_request_body_size=MAX_BODY_BYTES
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = Headers(scope=scope).get(MCP_SESSION_ID_HEADER, "")
        exchange = scope["handraise.exchange"] = _Exchange(receive, send, session, self._cancels)
        with self.sessions.request(session, scope["method"]):
            try:
                await self.manager.handle_request(scope, exchange.receive, exchange.send)
            finally:
                exchange.end()
                if ended := self._calls.pop(exchange, None):
                    ended.set()

    async def _call_while_connected(self, context: Context, params: Any) -> Any:
        exchange = _exchange(context)
        if not exchange.is_over:
            self._calls[exchange] = asyncio.Event()
            with anyio.CancelScope() as exchange.call:
                return await self._call_tool(context, params)
        raise MCPError(types.CONNECTION_CLOSED, _STOPPED)

    async def shut_down(self) -> None:
        for exchange in self._calls:
            if exchange.call:
                exchange.call.cancel()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(ended.wait() for ended in self._calls.values())), 2)

    def waiter(self) -> CallWaiter:
        return self._waiter

    def connection(self, context: Context) -> str:
        assert context.request
        return str(context.request.headers.get(MCP_SESSION_ID_HEADER, ""))

    def when_written(self, context: Context, receipt: Receipt) -> None:
        exchange = _exchange(context)
        exchange.receipt, exchange.request_id = receipt, context.request_id
        if exchange.is_over:
            exchange.end()

    def is_broken(self, context: Context) -> bool:
        return _exchange(context).is_over


def _exchange(context: Context) -> _Exchange:
    assert context.request
    exchange: _Exchange = context.request.scope["handraise.exchange"]
    return exchange
