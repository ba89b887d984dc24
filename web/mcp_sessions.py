"""Which HTTP agents are still there. Over stdio the server's death tells; this process outlives its agents."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from connectors.call_waiter import CallWaiter
from inbox import conversations
from inbox.models import Status
from inbox.store import StoreError

SILENT_SECONDS = 30 * 60  # for a client that keeps no stream open, and so leaves without a sign
_RECONNECT_SECONDS = 3
_LISTENING = (Status.WAITING, Status.HANDING_OVER)


@dataclass
class _Session:
    requests: int = 0
    keeps_stream: bool = False
    leaving: asyncio.TimerHandle | None = None


class Sessions:
    def __init__(self, waiter: CallWaiter) -> None:
        self._waiter = waiter
        self._sessions: dict[str, _Session] = {}

    @contextlib.contextmanager
    def request(self, session_id: str, method: str) -> Iterator[None]:
        if not session_id:  # an `initialize`, or the 2026 protocol, which has no sessions
            yield
            return
        session = self._sessions.setdefault(session_id, _Session())
        session.requests += 1
        session.keeps_stream |= method == "GET"
        if session.leaving:
            session.leaving.cancel()
        try:
            yield
        finally:
            session.requests -= 1
            if not session.requests:
                timeout = 0 if method == "DELETE" else _RECONNECT_SECONDS if session.keeps_stream else SILENT_SECONDS
                session.leaving = asyncio.get_running_loop().call_later(timeout, self._leave, session_id)

    def forget_silent(self) -> None:
        """End the conversations that hold no connection, and have not listened for an answer for a long time."""
        store, since = self._waiter.store, time.time() - SILENT_SECONDS
        connected = {name for name, session in self._sessions.items() if session.requests}
        listening = {each.conversation for each in store.questions.unfinished() if each.status in _LISTENING}
        conversations.end_on(
            store,
            self._waiter.process.id,
            lambda each: each.connection not in connected and each.id not in listening and each.changed_at < since,
        )

    def _leave(self, session_id: str) -> None:
        del self._sessions[session_id]
        with contextlib.suppress(StoreError):  # `forget_silent` makes up for it
            conversations.end_on(
                self._waiter.store, self._waiter.process.id, lambda each: each.connection == session_id
            )
