"""What became of a result: written, not written, or written just as the client cancelled its call."""

import contextlib
import json
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

_CROSSING_SECONDS = 3  # a later cancel is for a call that the client has long had the result of
_REMEMBERED = 256


class Receipt(NamedTuple):
    written: Callable[[], None]
    unwritten: Callable[[str], None]  # gets the reason
    crossed: Callable[[], None]  # after `written`


class Cancels:
    """Matches cancels with results, in whichever order they come. The SDK drops a cancel for a finished call."""

    def __init__(self) -> None:
        self._cancelled: dict[Hashable, None] = {}
        self._written: dict[Hashable, tuple[Receipt, float]] = {}

    def read(self, message: str, connection: str = "") -> Hashable | None:
        """Look at a client's message. If it is a cancel, return its call: the connection and the request's id."""
        if len(message) > 10_000 or "cancelled" not in message:
            return None
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if (parsed := json.loads(message))["method"] == "notifications/cancelled":
                self._cancelled[call := (connection, parsed["params"]["requestId"])] = None
                self._match(call)
                return call
        return None

    def was_cancelled(self, call: Hashable) -> bool:
        return call in self._cancelled

    def record_written(self, call: Hashable, receipt: Receipt) -> None:
        receipt.written()
        self._written[call] = receipt, time.monotonic()
        self._match(call)

    def _match(self, call: Hashable) -> None:
        now = time.monotonic()
        self._written = {key: each for key, each in self._written.items() if now - each[1] < _CROSSING_SECONDS}
        if call in self._cancelled and call in self._written:
            self._written.pop(call)[0].crossed()
        if len(self._cancelled) > _REMEMBERED:
            del self._cancelled[next(iter(self._cancelled))]
