"""Where a process asks from: it puts a call's question in the inbox and waits for what comes back."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Self

from clients import timing
from connectors.ui_check import UiCheck
from inbox import calls, history, questions, search
from inbox.agents import Caller
from inbox.calls import Call, Handover
from inbox.models import Request
from inbox.processes import Registration, Role
from inbox.store import Store, StoreError
from settings import file
from settings.errors import HandraiseError
from settings.log import log

POLL_SECONDS = 1.0  # covers a lost ring, a dead window and waking from sleep
_FAILED_HEARTBEATS = 3
_SETTLE_SECONDS = 0.5
_STORE_RETRY_SECONDS = 30

Heartbeat = Callable[[float], Awaitable[bool]]  # gets the seconds waited; tells whether it was sent


class AgentGone(HandraiseError):
    pass


class CallWaiter(asyncio.DatagramProtocol):
    """Lives on one event loop, and carries any number of calls."""

    def __init__(self, store: Store, process: Registration) -> None:
        self.store, self.process = store, process
        self.ui = UiCheck(store, process.port)
        self._loop = asyncio.get_running_loop()
        self._ring = asyncio.Event()
        self._listener = self._loop.create_task(self._loop.create_datagram_endpoint(lambda: self, sock=process.bell))
        self._tidying: asyncio.TimerHandle | None = None
        self._unsettled: dict[str, asyncio.Future[None]] = {}

    @classmethod
    def join(cls, role: Role) -> Self:
        store = Store(timeout=2)
        try:
            return cls(store, Registration(store, role))
        except StoreError:
            store.close()
            raise

    async def close(self) -> None:
        if self._tidying:
            self._tidying.cancel()
        transport, _protocol = await self._listener
        transport.abort()
        await asyncio.sleep(0)  # lets the transport take the socket off the loop
        self.process.leave()
        self.store.close()

    def datagram_received(self, data: bytes, addr: object) -> None:
        self._ring.set()
        self._ring = asyncio.Event()

    def next_ring(self) -> asyncio.Event:
        """Take it before looking at the store, so that a change just after the look is not missed."""
        return self._ring

    async def wait_for_records(self) -> None:
        """Before a new call: a quick client makes it before we have recorded that its last result was written."""
        if self._unsettled:
            await asyncio.wait(self._unsettled.values(), timeout=_SETTLE_SECONDS)

    def open(self, caller: Caller, request: Request, *, for_person: bool = True) -> Call:
        return calls.open_question(self.store, self.process.id, caller, request, for_person=for_person)

    def resume(self, caller: Caller, token: str) -> Call:
        return calls.resume(self.store, self.process.id, caller, token)

    async def wait(self, call: Call, *, first_call: bool, heartbeat: Heartbeat | None = None) -> Handover:
        """Wait for something to hand over. The caller then reports with `record_result` whether it was written."""
        try:
            handover = await self._wait(call, first_call, heartbeat)
        except BaseException as error:
            reason = "cancelled" if isinstance(error, asyncio.CancelledError) else type(error).__name__
            log.info("question %d: the call ended without a result (%s)", call.question, reason)
            self._record(lambda: calls.abandon(self.store, call))
            raise
        self._unsettled[call.id] = self._loop.create_future()
        return handover

    def record_result(self, handover: Handover, failure: str = "") -> None:
        call, status = handover.call, handover.result.status
        if failure:
            log.warning("question %d: [%s] was not handed over: %s", call.question, status, failure)
            self._record(lambda: calls.abandon(self.store, call))
        else:
            self._record(lambda: calls.confirm(self.store, handover))
            log.info("question %d: [%s] handed to %s", call.question, status, call.caller.client.label)
        if written := self._unsettled.pop(call.id, None):
            written.set_result(None)
        self._tidying = self._tidying or self._loop.call_later(2, self._tidy)

    async def _wait(self, call: Call, first_call: bool, heartbeat: Heartbeat | None) -> Handover:
        started = readable_at = time.time()
        next_heartbeat = started + timing.heartbeat_interval(call.caller.client, 0)
        failed_heartbeats, with_notes = 0, True
        while True:
            ring = self.next_ring()
            try:
                if handover := self._look(call, started, first_call, with_notes):
                    return handover
                readable_at, with_notes = time.time(), False
            except StoreError:  # a lock or a full disk may pass, and the person may be typing
                if time.time() > min(call.deadline, readable_at + _STORE_RETRY_SECONDS):
                    raise
            if heartbeat and time.time() >= next_heartbeat:
                waited = time.time() - started
                next_heartbeat = time.time() + timing.heartbeat_interval(call.caller.client, waited)
                failed_heartbeats = 0 if await heartbeat(waited) else failed_heartbeats + 1
                log.debug("question %d: heartbeat after %d s, %d failed", call.question, waited, failed_heartbeats)
                if failed_heartbeats == _FAILED_HEARTBEATS:
                    raise AgentGone("The client no longer takes messages.")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(POLL_SECONDS, call.deadline - time.time())):
                    await ring.wait()

    def _look(self, call: Call, started: float, first_call: bool, with_notes: bool) -> Handover | None:
        # After a sleep the client may have given up on this call, so an answer is kept for the resume.
        in_time = time.time() < call.deadline + calls.LATE_SECONDS
        handover = calls.collect(self.store, call, with_notes=with_notes) if in_time else None
        if handover and handover.holds_answer:
            return handover
        if handover:  # notes: the question stays open, and should be on show meanwhile
            with contextlib.suppress(HandraiseError):
                self._check_surface(call, started, first_call=False)
            return handover
        cause = self._check_surface(call, started, first_call)
        if cause or time.time() >= call.deadline:
            return calls.time_out(self.store, call, file.current().waiting.max_timeouts, cause)
        return None

    def _check_surface(self, call: Call, started: float, first_call: bool) -> str:
        for_person = questions.get(self.store, call.question).for_person
        return self.ui.check(started, first_call=first_call) if for_person else ""

    def _record(self, change: Callable[[], None]) -> None:
        """A call's end must reach the store even if that is locked just now, or the window would show it waiting."""
        try:
            change()
        except StoreError as error:
            log.error("could not record a call's end, and will try again: %s", error)
            self._loop.call_later(5, self._record, change)

    def _tidy(self) -> None:
        self._tidying = None
        with contextlib.suppress(StoreError):
            search.catch_up(self.store)
            history.apply_retention(self.store)
