"""A script's words go to an agent, marked as automatic, and that agent's next message comes back."""

import asyncio
import contextlib
import weakref
from collections.abc import Callable
from typing import TypeVar

from connectors.call_waiter import POLL_SECONDS, AgentGone, CallWaiter
from inbox import answers, calls, notes, processes
from inbox.models import Question, Refused, Reply, Request, Status
from inbox.views import Recipient

T = TypeVar("T")


class CompletionBridge:
    def __init__(self, waiter: CallWaiter) -> None:
        self._waiter, self._store = waiter, waiter.store
        self._turns = weakref.WeakValueDictionary[str, asyncio.Lock]()

    async def exchange(self, agent: Recipient, words: Reply) -> Request:
        """Give the words to the agent, and return its next request. Those for one agent are served in order."""
        async with self._turns.setdefault(agent.id, asyncio.Lock()):
            processes.forget_dead(self._store)
            asked = {each.id: each.times_asked for each in self._questions_of(agent)}
            carrier = await self._answer(agent, words) or await self._leave_note(agent, words)
            asked.setdefault(carrier, 1)

            def next_message() -> Question | None:
                # The carrier's own message was written before the agent had the words, so it is no reply to them.
                fresh = (
                    each
                    for each in self._questions_of(agent)
                    if not each.is_dialog
                    and (each.times_asked > asked[each.id] if each.id in asked else each.id > carrier)
                )
                return next(fresh, None)

            return self._store.questions.request((await self._until(agent, next_message)).id)

    async def _answer(self, agent: Recipient, words: Reply) -> int | None:
        """The question that took the words to the agent, or None if it has no open one."""
        with self._store.write():
            if not (question := self._open_question(agent)):
                return None
            answers.answer(self._store, question.id, words, "api")

        def delivered() -> int | None:
            now = self._store.questions.get(question.id)
            if now.answered_by != "api" or now.status not in (Status.HANDING_OVER, Status.DELIVERED):
                raise AgentGone("The agent stopped waiting before it got the request.")
            return question.id if now.status is Status.DELIVERED else None

        return await self._until(agent, delivered)

    async def _leave_note(self, agent: Recipient, words: Reply) -> int:
        self._require(agent)
        note_id = notes.queue(self._store, agent.project, words, "api", agent.id)

        def carrier() -> int | None:
            if (note := self._store.notes.find(note_id)) is None:
                raise AgentGone("The user deleted the request before the agent got it.")
            return note.carrier if note.state == "sent" else None

        try:
            return await self._until(agent, carrier)
        finally:
            with contextlib.suppress(Refused):  # it has gone out
                notes.remove(self._store, note_id)

    def _open_question(self, agent: Recipient) -> Question | None:
        """The newest that a call waits on; between two calls, the agent's last question if it is still awaited."""
        own = self._questions_of(agent)
        candidates = own[-1:] + [
            each for each in own if calls.has_call(self._store, each.id) and not each.perhaps_abandoned
        ]
        return next(
            (each for each in reversed(candidates) if each.status is Status.WAITING and not each.is_dialog), None
        )

    def _questions_of(self, agent: Recipient) -> list[Question]:
        return [each for each in self._store.questions.listed() if each.conversation == agent.id]

    def _require(self, agent: Recipient) -> None:
        processes.forget_dead(self._store)
        if all(each.id != agent.id for each in self._store.conversations.connected()):
            raise AgentGone("The agent has gone.")

    async def _until(self, agent: Recipient, look: Callable[[], T | None]) -> T:
        def look_while_connected() -> T | None:
            if (found := look()) is None:
                self._require(agent)
            return found

        return await self._waiter.until(look_while_connected, POLL_SECONDS)
