"""What the tools need from the transport that carries them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from mcp.server.context import ServerRequestContext

from connectors.receipts import Receipt

if TYPE_CHECKING:
    from connectors.call_waiter import CallWaiter

Context = ServerRequestContext[Any, Any]


class Link(Protocol):
    is_stdio: bool  # else the caller may be on another machine

    def waiter(self) -> CallWaiter: ...

    def connection(self, context: Context) -> str:
        """A name that tells this connection's agents from others in the same process."""

    def when_written(self, context: Context, receipt: Receipt) -> None:
        """Tell the receipt, once, that the response is out or that it never will be."""

    def is_broken(self, context: Context) -> bool:
        """Whether the last message to this caller could not be written."""
