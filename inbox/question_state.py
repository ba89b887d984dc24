"""Every change of a question's state. Each function runs within its caller's transaction.

open ──answer──▶ answered ──deliver──▶ delivered
     ◀──reopen──    │    ◀─take back─      ▲
                    └─close─▶ closed ──────┘ if the person queues it after all

A client's own dialog is closed from either of the first two by `withdraw`.
"""

import time

from inbox.models import PERSON, Author, Conversation, Outcome, Question, Refused, Reply, Request, Status
from inbox.store import Store
from settings.i18n import _

_FINISHED_LISTED = 20


class AlreadyAnswered(Refused):
    pass


def answer(store: Store, question_id: int, reply: Reply, by: Author, outcome: Outcome) -> None:
    """Store the answer. The first one, from any surface, is the answer."""
    if (
        (question := store.questions.get(question_id)).is_dialog
        and question.outcome is None
        and not question.status.is_open
    ):
        raise AlreadyAnswered(_("This was settled in its client, or its turn ended."))
    if not question.status.is_open:
        raise AlreadyAnswered(_("Question {id} has already been answered.").format(id=question_id))
    written = {"reply": reply.sealed().dump(), "answered_by": by, "by_person": by in PERSON, "answered_at": time.time()}
    store.questions.set_state(
        question_id,
        "answered",
        outcome=outcome,
        seen=by in PERSON,
        indexed=False,
        last_note=store.notes.last_id(),
        **written,
    )


def reopen(store: Store, question: Question) -> None:
    """Make it wait for an answer again, because it was asked again."""
    store.questions.set_state(
        question.id,
        "open",
        listed=True,
        seen=question.seen and question.status is Status.WAITING,
        times_asked=question.times_asked + 1,
        timeouts=0,
        by_person=False,
        **dict.fromkeys(("outcome", "reply", "answered_by", "answered_at")),
    )
    store.parts.clear(question.id, holds_answer=True)


def deliver(store: Store, question_id: int) -> None:
    """Record that all of the answer was written to the client."""
    store.questions.set_state(question_id, "delivered", delivered_at=time.time())
    store.parts.clear(question_id, holds_answer=True)
    store.questions.unlist_finished(keep=_FINISHED_LISTED)


def take_back(store: Store, question_id: int) -> None:
    """Undo `deliver`, because the client's cancel crossed the result."""
    if (record := store.questions.call_record(question_id)) and record.state == "delivered":
        store.questions.set_state(question_id, "answered", delivered_at=None, listed=True)


def add(store: Store, conversation: Conversation, request: Request, **columns: object) -> int:
    """Add an open exchange that is no call of our tool."""
    place = {name: getattr(conversation, name) for name in ("project", "branch", "client")}
    unused = {"process": "", "remote": False, "fingerprint": "", "listen_until": 0, "ticket": "", "for_person": True}
    return store.questions.add(request, agent=conversation.id, asked_at=time.time(), **place | unused | columns)


def add_for_notes(store: Store, conversation: Conversation, title: str) -> int:
    """Add a finished exchange that asks nothing, to hold notes that go out with no call."""
    question_id = add(store, conversation, Request(""), kind="note", title=title)
    store.questions.set_state(question_id, "delivered", listed=False, seen=True)
    return question_id


def withdraw(store: Store, question_id: int) -> None:
    """Close a dialog that its client no longer has, whether or not it was answered here."""
    if (record := store.questions.call_record(question_id)) and record.state in ("open", "answered"):
        store.questions.set_state(question_id, "closed", seen=True)
        store.questions.unlist_finished(keep=_FINISHED_LISTED)


def close(store: Store, question_id: int) -> None:
    """Give up on handing the answer over. History keeps it."""
    if (record := store.questions.call_record(question_id)) and record.state == "answered":
        store.questions.set_state(question_id, "closed")
        store.parts.clear(question_id, holds_answer=True)
