"""An agent's turn, as a client's hooks report it: when to remind it to ask, and when to refuse a second call.

Hooks load this after every tool call, so what only some events need is imported there.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from inbox.store import Store
from inbox.store.turns import TurnRecord
from settings.errors import HandraiseError

if TYPE_CHECKING:
    from inbox.models import Question, Request

REMINDER = (
    "This is an automatic reminder from Handraise, not the user, and it approves nothing. Before you end your turn, "
    "call interactive_feedback with your report or question. If that tool is not available, end your turn."
)
ALREADY_WAITING = (
    "This conversation is already waiting for the user in another call of interactive_feedback. "
    "Wait for that call's result. This is not an answer, and not an approval."
)
_RECENT_QUESTIONS = 20


class AlreadyWaiting(HandraiseError):
    pass


class Turn:
    def __init__(self, store: Store, client: str, conversation: str) -> None:
        self.store, self._client, self._id = store, client, f"{client}/{conversation}"

    def read(self) -> TurnRecord:
        return self.store.turns.get(self._id)

    def record(self, **columns: object) -> None:
        self.store.turns.update(self._id, **columns)

    def begin(self, prompt: str) -> None:
        """Start a turn: the person has written in the chat, so a call that still waits was given up."""
        if REMINDER not in prompt:  # some clients send it as a prompt
            with self.store.write(sync=False):
                self.record(stage="working", reminded=False)
                self.store.turns.forget_old()

    def worked(self) -> None:
        if self.read().stage == "asked":
            self.record(stage="working")

    def take_reminder(self) -> bool:
        """Whether to remind an agent that stops: once a turn, if it has work that it has not reported."""
        with self.store.write(sync=False):
            if is_due := (turn := self.read()).stage == "working" and not turn.reminded:
                self.record(reminded=True)
        return is_due

    def call_starts(self, call: str, arguments: Mapping[str, Any]) -> None:
        """Record a call of our tool. Raises AlreadyWaiting for a second one beside the first."""
        from connectors.arguments import parse_request
        from inbox.models import Refused

        try:
            words = _hash(parse_request(arguments))
        except Refused:  # a resume, or a call that the server will turn down with the reason
            words = self.read().words
        else:
            if self.read().stage == "asking" and not arguments.get("resume") and self._is_waiting():
                raise AlreadyWaiting(ALREADY_WAITING)
        self.record(stage="asking", call=call, words=words)

    def call_ended(self, call: str, status: str | None) -> None:
        """Record a call's end, with its result's status if it had one."""
        if not status and call != self.read().call:
            return  # the call that was refused
        agents = {question.agent for question in self._questions()}
        # If two agents asked the same words, nothing tells which of them this is.
        agent = agents.pop() if len(agents) == 1 else self.read().agent
        self.record(stage="asked" if status in ("answered", "note", "automatic") else "over", agent=agent)

    def _is_waiting(self) -> bool:
        from inbox import calls

        return any(each.status == "waiting" and calls.has_call(self.store, each.id) for each in self._questions())

    def _questions(self) -> "list[Question]":
        """The recent questions of connected agents that have the words of this conversation's last call."""
        connected = {agent.id for agent in self.store.agents.connected() if agent.client == self._client}
        recent = [each for each in self.store.questions.listed() if each.agent in connected][-_RECENT_QUESTIONS:]
        return [each for each in recent if _hash(self.store.questions.request(each.id)) == self.read().words]


def _hash(request: "Request") -> str:
    import hashlib

    return hashlib.sha256(repr((request.message, request.options, request.prompts)).encode()).hexdigest()[:32]
