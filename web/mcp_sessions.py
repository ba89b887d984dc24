"""Which HTTP agents are still there. Over stdio the server's death tells; this process outlives its agents."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from connectors.call_waiter import CallWaiter
from inbox.store import StoreError

SILENT_SECONDS = 30 * 60  # for a client that keeps no stream open, and so leaves without a sign
_RECONNECT_SECONDS = 3


@dataclass
class _Session:
    conversations: set[str] = field(default_factory=set)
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
        session = self._sessions.setdefault(session_id, _Session({session_id}))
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

    def note_call(self, session_id: str, thread: object) -> None:
        """A client that names its chats has one agent for each."""
        if thread and session_id:
            self._sessions[session_id].conversations.add(str(thread))

    def forget_silent(self) -> None:
        self._waiter.store.agents.forget_silent(
            self._waiter.process.id, time.time() - SILENT_SECONDS, self._connected()
        )

    def _leave(self, session_id: str) -> None:
        gone = self._sessions.pop(session_id).conversations - self._connected()
        with contextlib.suppress(StoreError):  # `forget_silent` makes up for it
            self._waiter.store.agents.forget(self._waiter.process.id, gone)

    def _connected(self) -> set[str]:
        return {name for session in self._sessions.values() if session.requests for name in session.conversations}
