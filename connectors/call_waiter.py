"""Waits, for each call of a process, until there is a result for it, and records whether that was written."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from clients import timing
from clients.facts import CODEX_SOCKET
from connectors.receipts import Receipt
from connectors.ui_check import NotVisible, UiCheck
from inbox import calls, handovers, history, live
from inbox.calls import Call
from inbox.handovers import Handover
from inbox.processes import Registration
from inbox.store import Store, StoreError
from runtime import clock, locks, spawn
from settings import file
from settings.errors import HandraiseError
from settings.log import log

POLL_SECONDS = 1.0  # covers a lost ring, a dead window and waking from sleep
_FAILED_HEARTBEATS = 3
_RECORD_SECONDS = 0.5
_STORE_RETRY_SECONDS = 30

Heartbeat = Callable[[float], Awaitable[bool]]  # gets the seconds waited; tells whether it was sent


class AgentGone(HandraiseError):
    pass


class CallWaiter(live.LiveInbox):
    """Lives on one event loop, and carries any number of calls."""

    def __init__(self, store: Store, process: Registration) -> None:
        super().__init__(store, process)
        self.ui = UiCheck(store, process.port)
        self._tidying: asyncio.Task[None] | None = None
        self._unrecorded: dict[str, asyncio.Future[None]] = {}

    def start_codex_relay(self) -> None:
        """Start the relay for Codex's daemon, if the entry asks for it, a daemon runs, and no relay follows it yet."""
        if not ((socket := os.environ.get(CODEX_SOCKET)) and Path(socket).exists()):
            return
        with locks.alone(f"codex {Path(socket)}") as is_missing:
            pass
        if is_missing:
            self.start(asyncio.to_thread(_start_relay))

    async def wait_for_records(self) -> None:
        """Wait until the last results are recorded as written: a quick client calls again before they are."""
        if self._unrecorded:
            await asyncio.wait(self._unrecorded.values(), timeout=_RECORD_SECONDS)

    async def wait(self, call: Call, *, first_call: bool, heartbeat: Heartbeat | None = None) -> Handover:
        """Wait for something to hand over. Its `receipt` must then be told what became of it."""
        try:
            handover = await self._wait(call, first_call, heartbeat)
        except BaseException as error:
            reason = "cancelled" if isinstance(error, asyncio.CancelledError) else type(error).__name__
            log.info("question %d: the call ended without a result (%s)", call.question, reason)
            self._record(lambda: calls.abandon(self.store, call))
            raise
        self._unrecorded[call.id] = self._loop.create_future()
        return handover

    def receipt(self, handover: Handover) -> Receipt:
        return Receipt(*(partial(each, handover) for each in (self._written, self._unwritten, self._crossed)))

    def _crossed(self, handover: Handover) -> None:
        if not handover.call.caller.client.cancels_after_success:
            log.warning("question %d: the client cancelled the call as its result went out", handover.call.question)
            self._record(lambda: handovers.take_back(self.store, handover))

    def _written(self, handover: Handover) -> None:
        call = handover.call
        self._finish(call, lambda: handovers.confirm(self.store, handover))
        log.info("question %d: [%s] handed to %s", call.question, handover.result.status, call.caller.client.label)

    def _unwritten(self, handover: Handover, reason: str) -> None:
        call = handover.call
        log.warning("question %d: [%s] was not handed over: %s", call.question, handover.result.status, reason)
        self._finish(call, lambda: calls.abandon(self.store, call))

    def _finish(self, call: Call, change: Callable[[], None]) -> None:
        self._record(change)
        if recorded := self._unrecorded.pop(call.id, None):
            recorded.set_result(None)
        if not self._tidying or self._tidying.done():
            self._tidying = self.start(self._tidy())

    async def _wait(self, call: Call, first_call: bool, heartbeat: Heartbeat | None) -> Handover:
        started = readable_at = clock.now()
        next_heartbeat = started + timing.heartbeat_interval(call.caller.client, 0)
        failed_heartbeats = 0
        while True:
            ring = self.next_ring()
            try:
                if handover := self._look(call, started, first_call):
                    return handover
                readable_at = clock.now()
            except StoreError:  # a lock or a full disk may pass, and the person may be typing
                if clock.now() > min(call.deadline, readable_at + _STORE_RETRY_SECONDS):
                    raise
            if heartbeat and clock.now() >= next_heartbeat:
                waited = clock.now() - started
                next_heartbeat = clock.now() + timing.heartbeat_interval(call.caller.client, waited)
                failed_heartbeats = 0 if await heartbeat(waited) else failed_heartbeats + 1
                log.debug("question %d: heartbeat after %d s, %d failed", call.question, waited, failed_heartbeats)
                if failed_heartbeats == _FAILED_HEARTBEATS:
                    raise AgentGone("The client no longer takes messages.")
            await live.wait(ring, min(POLL_SECONDS, call.deadline - clock.now()))

    def _look(self, call: Call, started: float, first_call: bool) -> Handover | None:
        # After a sleep the client may have given up on this call, so an answer is kept for the resume.
        in_time = clock.now() < call.deadline + calls.LATE_SECONDS
        handover = handovers.collect(self.store, call) if in_time else None
        if handover and handover.holds_answer:
            return handover
        if handover:  # notes: the question stays open, and should be on show meanwhile
            with contextlib.suppress(HandraiseError):
                self._check_ui(call, started, first_call=False)
            return handover
        most_timeouts = file.current().waiting.max_timeouts
        try:
            self._check_ui(call, started, first_call)
        except NotVisible as advice:
            return handovers.time_out(self.store, call, most_timeouts, str(advice))
        if clock.now() < call.deadline:
            return None
        # A machine answers only while a call waits.
        return handovers.time_out(self.store, call, most_timeouts, may_sleep=not file.load().may_be_supervised)

    def _check_ui(self, call: Call, started: float, first_call: bool) -> None:
        if self.store.questions.get(call.question).for_person:
            self.ui.check(started, first_call=first_call)

    def _record(self, change: Callable[[], None]) -> None:
        """Store a call's end, and try again if the store is locked: the window would show the call as waiting."""
        try:
            change()
        except StoreError as error:
            log.error("could not record a call's end, and will try again: %s", error)
            self._loop.call_later(5, self._record, change)

    async def _tidy(self) -> None:
        await asyncio.sleep(2)
        with contextlib.suppress(StoreError):
            self.store.history.update_index()
            history.apply_retention(self.store)


def _start_relay() -> None:
    try:
        spawn.start("relay", "codex")
    except spawn.StartFailed as error:
        log.error("the relay for Codex did not start: %s", error)
