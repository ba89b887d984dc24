"""An agent's turn, as a client's hooks report it: when to remind it to ask, and when to refuse a second call.

Hooks load this after every tool call, so what only some events need is imported there.
"""

import sqlite3
import time
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from inbox.store import Store

if TYPE_CHECKING:
    from inbox.models import Request

REMINDER = (
    "This is an automatic reminder from Handraise, not the user, and it approves nothing. Before you end your turn, "
    "call interactive_feedback with your report or question. If that tool is not available, end your turn."
)
ALREADY_WAITING = (
    "This conversation is already waiting for the user in another call of interactive_feedback. "
    "Wait for that call's result. This is not an answer, and not an approval."
)
_KEPT_SECONDS = 30 * 24 * 3600
_RECENT_QUESTIONS = 20


class Turn:
    """Its stage is `working`, `asking` (a call is out), `asked` (with no work since) or `over` (do not remind)."""

    def __init__(self, store: Store, client: str, conversation: str) -> None:
        self.store, self._client, self._id = store, client, f"{client}/{conversation}"

    def __getitem__(self, column: str) -> Any:
        return self.store.value(f"SELECT {column} FROM turns WHERE conversation = ?", [self._id])

    def record(self, **columns: object) -> None:
        columns["changed_at"] = time.time()
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with self.store.write(sync=False):
            self.store.run("INSERT OR IGNORE INTO turns (conversation, changed_at) VALUES (?, 0)", [self._id])
            self.store.run(f"UPDATE turns SET {assignments} WHERE conversation = ?", [*columns.values(), self._id])

    def begin(self, prompt: str) -> None:
        """The person has written in the chat. A call that still waits was given up, whatever the server thinks."""
        if REMINDER not in prompt:  # some clients send it as a prompt
            with self.store.write(sync=False):
                self.record(stage="working", reminded=False)
                self.store.run("DELETE FROM turns WHERE changed_at < ?", [time.time() - _KEPT_SECONDS])

    def worked(self) -> None:
        if self["stage"] == "asked":
            self.record(stage="working")

    def reminder(self) -> str:
        """Once a turn, for an agent that stops with work that it has not reported. Else ""."""
        with self.store.write(sync=False):
            if self["stage"] not in (None, "working") or self["reminded"]:
                return ""
            self.record(reminded=True)
        return REMINDER

    def call_starts(self, call: str, arguments: Mapping[str, Any]) -> str:
        """Why the call is refused, or ""."""
        from connectors.arguments import parse_request
        from inbox.models import Refused

        try:
            words = _hash(parse_request(arguments))
        except Refused:  # a resume, or a call that the server will turn down with the reason
            words = self["words"] or ""
        else:
            if self["stage"] == "asking" and not arguments.get("resume") and self._is_waiting():
                return ALREADY_WAITING
        self.record(stage="asking", call=call, words=words)
        return ""

    def call_ended(self, call: str, status: str) -> None:
        """`status` is the result's, or "" for a failure."""
        if not status and call != (self["call"] or ""):
            return  # the call that was refused
        agents = {row["agent"] for row in self._questions()}
        # If two agents asked the same words, nothing tells which of them this is.
        agent = agents.pop() if len(agents) == 1 else self["agent"]
        self.record(stage="asked" if status in ("answered", "note", "automatic") else "over", agent=agent)

    def may_have_notes(self, projects: Collection[str]) -> bool:
        """A quick look, which spares most hooks the rules in `interjections`."""
        sql = """SELECT project, project = (SELECT project FROM agents WHERE id = ?) AS is_its_agents
                 FROM notes WHERE state != 'sent'"""
        return any(row["is_its_agents"] or row["project"] in projects for row in self.store.rows(sql, [self["agent"]]))

    def _is_waiting(self) -> bool:
        from runtime import locks

        held = (row for row in self._questions() if row["call"] and row["listen_until"] > time.time())
        return any(locks.is_alive(row["process"]) for row in held)

    def _questions(self) -> list[sqlite3.Row]:
        """The recent questions of connected agents that have the words of this conversation's last call."""
        from inbox import questions

        sql = """SELECT id, agent, call, process, listen_until FROM questions
                 WHERE listed AND client = ? AND agent IN (SELECT id FROM agents) ORDER BY id DESC LIMIT ?"""
        words, recent = self["words"], self.store.rows(sql, [self._client, _RECENT_QUESTIONS])
        return [row for row in recent if _hash(questions.request_of(self.store, row["id"])) == words]


def _hash(request: "Request") -> str:
    import hashlib

    return hashlib.sha256(repr((request.message, request.options, request.prompts)).encode()).hexdigest()[:32]
