"""Reading questions, and the small things that a person does to one without answering it."""

import sqlite3
import time
from typing import Any

from inbox.models import Question, Refused, Reply, Request, Status
from inbox.store import Store
from settings.i18n import _

# Whether an agent listens is worked out on each read, so that it is true after a crash or a sleep as well.
COLUMNS = """
    questions.id, title, questions.project, branch, questions.client, questions.agent, remote, questions.asked_at,
    for_person, notice, times_asked, repeat_of, perhaps_abandoned, seen, touched_at, outcome, answered_by, answered_at,
    delivered_at, questions.state,
    listen_until > :now AND process IN (SELECT id FROM processes) AS listening,
    EXISTS (SELECT 1 FROM notes WHERE answers = questions.id AND notes.state != 'sent') AS queued
"""
_FLAGS = ("remote", "for_person", "perhaps_abandoned", "seen")
_STORED = [name for name in Question.__dataclass_fields__ if name != "status"]


def from_row(row: sqlite3.Row) -> Question:
    values: dict[str, Any] = {name: row[name] for name in _STORED} | {name: bool(row[name]) for name in _FLAGS}
    return Question(status=_status(row), **values)


def _status(row: sqlite3.Row) -> Status:
    match row["state"]:
        case "open":
            return Status.WAITING if row["listening"] else Status.UNAWAITED
        case "answered" if row["queued"]:
            return Status.QUEUED
        case "answered" if row["outcome"] == "dismissed":
            return Status.CLOSED
        case "answered":
            return Status.HANDING_OVER if row["listening"] else Status.UNCOLLECTED
        case "delivered":
            return Status.DELIVERED
    return Status.CLOSED


def find(store: Store, question_id: int) -> Question | None:
    row = store.row(f"SELECT {COLUMNS} FROM questions WHERE id = :id", {"id": question_id, "now": time.time()})
    return None if row is None else from_row(row)


def get(store: Store, question_id: int) -> Question:
    if (question := find(store, question_id)) is None:
        raise _missing(question_id)
    return question


def listed(store: Store) -> list[Question]:
    """All that are unfinished, and the finished ones that were not cleared; oldest first."""
    sql = f"SELECT {COLUMNS} FROM questions WHERE listed ORDER BY id"
    return [from_row(row) for row in store.rows(sql, {"now": time.time()})]


def request_of(store: Store, question_id: int) -> Request:
    if (row := store.row("SELECT message, details FROM requests WHERE id = ?", [question_id])) is None:
        raise _missing(question_id)
    return Request.load(row["message"], row["details"])


def reply_of(store: Store, question_id: int) -> Reply | None:
    stored = store.value("SELECT reply FROM questions WHERE id = ?", [question_id])
    return None if stored is None else Reply.load(stored)


def mark_seen(store: Store, target: int | str | None) -> None:
    """A question, or what machines answered in a project."""
    which = "listed AND project = ? AND outcome IS NOT NULL" if isinstance(target, str) else "id = ?"
    if store.value(f"SELECT 1 FROM questions WHERE {which} AND NOT seen", [target]):
        with store.write(sync=False):
            store.run(f"UPDATE questions SET seen = 1 WHERE {which}", [target])


def touch(store: Store, question_id: int) -> None:
    """The person typed or clicked: they are there."""
    with store.write(sync=False):
        store.update("questions", question_id, touched_at=time.time(), timeouts=0, seen=True)


def hand_to_person(store: Store, question_id: int, notice: str) -> None:
    """The reviewer cannot or may not answer; `notice` tells the person why."""
    with store.write(wake_callers=True):
        store.update("questions", question_id, for_person=True, notice=notice)


def clear_finished(store: Store) -> None:
    """Take them off the list. History keeps them."""
    with store.write():
        for question in listed(store):
            if question.status.is_finished:
                store.update("questions", question.id, listed=False)


def _missing(question_id: int) -> Refused:
    return Refused(_("There is no question {id}.").format(id=question_id))
