"""Notes: what the person writes for an agent that is not asking. Each goes out once, with a later call."""

import sqlite3
import time
from dataclasses import dataclass, replace

from inbox import agents, answers, drafts, processes, questions, results
from inbox.models import MACHINES, Author, Refused, Reply, Request, Status
from inbox.results import Result
from inbox.store import Store
from settings.i18n import _

FRESH_SECONDS = 24 * 3600
_QUOTE_LENGTH = 600


@dataclass(frozen=True)
class Note:
    id: int
    project: str
    reply: Reply
    by: Author
    written_at: float
    quote: str  # the question that a late answer was written for
    answers: int | None
    recipient: str | None  # the agent that gets it; None for the project's next agent
    held: bool  # it stays until the person confirms who gets it
    sent_at: float | None


def queue(store: Store, project: str, reply: Reply, by: Author, agent: str | None = None) -> int:
    """Queue a note for `agent`, or for the project's agent if it has just one."""
    with store.write():
        note_id = _insert(store, project, reply, by, agent)
        if by in ("window", "page") and drafts.load(store, project).text == reply.text:
            drafts.put(store, project, Reply())
    answers.delete_originals(reply)
    return note_id


def queue_answer(store: Store, question_id: int, reply: Reply | None = None, by: Author = "window") -> None:
    """Queue a late answer as a note that quotes its question.

    With `reply`, that becomes the answer if the question is open, and is an afterthought if it is not.
    Without, the stored answer is queued: one that nobody collected, or one to be sent again.
    """
    with store.write():
        question, request = questions.get(store, question_id), questions.request_of(store, question_id)
        is_the_answer = reply is None or question.status.is_open
        if reply is None:
            if question.status in (Status.QUEUED, Status.HANDING_OVER):
                raise Refused(_("This answer is already on its way."))
            reply, by = questions.reply_of(store, question_id) or Reply(), question.answered_by or by
        elif question.status.is_open:
            answers.answer(store, question_id, reply, by)
        else:
            drafts.put(store, question_id, Reply())
        if reply.ticked or reply.choices:  # a note has no options, so the choices go as words
            words = results.describe(request, Reply(reply.text, reply.ticked, reply.choices))
            reply = replace(reply, text=words, ticked=(), choices=())
        quote = request.message or "\n".join(prompt.question for prompt in request.prompts)
        quote = quote if len(quote) <= _QUOTE_LENGTH else f"{quote[:_QUOTE_LENGTH]}…"
        note_id = _insert(store, question.project, reply, by, question.agent, quote)
        if is_the_answer:
            store.update("notes", note_id, answers=question_id, written_at=question.answered_at or time.time())
    answers.delete_originals(reply)


def _insert(store: Store, project: str, reply: Reply, by: Author, agent: str | None, quote: str = "") -> int:
    if not project:
        raise Refused(_("A note needs a project. The home folder and / are none."))
    if reply.is_empty:
        raise Refused(_("The note is empty."))
    answers.check_sendable(reply)
    processes.forget_dead(store)
    present = agents.connected(store, project)
    now = time.time()
    return store.insert(
        "notes",
        project=project,
        agent=agent or (present[0].id if len(present) == 1 else None),
        written_by=by,
        written_at=now,
        confirmed_at=now,
        position=now,
        quote=quote,
        reply=replace(reply, ticked=(), choices=()).sealed().dump(),
    )


def queued(store: Store, project: str | None = None) -> list[Note]:
    """In the order in which they go out."""
    sql = "SELECT * FROM notes WHERE state != 'sent' AND (:project IS NULL OR project = :project) ORDER BY position, id"
    rows = store.rows(sql, {"project": project})
    present = agents.connected(store, project) if rows else []
    return [_from_row(row, present) for row in rows if not _is_on_its_way(store, row)]


def sent(store: Store, project: str, limit: int = 5) -> list[Note]:
    """Newest first."""
    sql = "SELECT * FROM notes WHERE project = ? AND state = 'sent' ORDER BY id DESC LIMIT ?"
    return [_from_row(row, []) for row in store.rows(sql, [project, limit])]


def carried_by(store: Store, question_id: int) -> list[Note]:
    sql = "SELECT * FROM notes WHERE carrier = ? AND state = 'sent' ORDER BY position, id"
    return [_from_row(row, []) for row in store.rows(sql, [question_id])]


def _is_on_its_way(store: Store, row: sqlite3.Row) -> bool:
    carrier = questions.find(store, row["carrier"]) if row["state"] == "sending" else None
    return carrier is not None and carrier.status in (Status.WAITING, Status.HANDING_OVER)


def _from_row(row: sqlite3.Row, connected: list[agents.Agent]) -> Note:
    present = [agent.id for agent in connected if agent.project == row["project"]]
    # An agent that is restarted gets a new id. A script's request, though, was for one conversation only.
    successor = present[0] if len(present) == 1 and not (row["agent"] and row["written_by"] in MACHINES) else None
    recipient = row["agent"] if row["agent"] in present else successor
    held = row["state"] != "sent" and (
        row["state"] == "sending"  # its call broke off, so it may have arrived
        or time.time() - row["confirmed_at"] > FRESH_SECONDS
        or (recipient is None and bool(present))
    )
    written = Reply.load(row["reply"]), row["written_by"], row["written_at"]
    return Note(row["id"], row["project"], *written, row["quote"], row["answers"], recipient, held, row["sent_at"])


def confirm(store: Store, note_id: int, agent: str | None) -> None:
    """The person says that a held note should still go, and to whom."""
    _change(store, note_id, agent=agent, confirmed_at=time.time(), state="queued", carrier=None)


def edit(store: Store, note_id: int, text: str) -> None:
    with store.write():
        note = _unsent(store, note_id)
        reply = replace(note.reply, text=text)
        if reply.is_empty:
            raise Refused(_("The note is empty."))
        answers.check_size(reply)
        # Edited, it is no longer the stored answer: a resume must not deliver the old words in its place.
        store.run("UPDATE questions SET state = 'closed' WHERE state = 'answered' AND id = ?", [note.answers])
        store.update("notes", note_id, reply=reply.dump(), confirmed_at=time.time())


def pin_to_top(store: Store, note_id: int) -> None:
    with store.write():
        _change(store, note_id, position=store.value("SELECT min(position) - 1 FROM notes WHERE state != 'sent'"))


def remove(store: Store, note_id: int) -> None:
    with store.write():
        _unsent(store, note_id)
        store.run("DELETE FROM notes WHERE id = ?", [note_id])


def empty(store: Store, project: str) -> None:
    with store.write():
        for note in queued(store, project):
            store.run("DELETE FROM notes WHERE id = ?", [note.id])


def send_again(store: Store, note_id: int) -> None:
    with store.write():
        if (row := store.row("SELECT * FROM notes WHERE id = ?", [note_id])) is None:
            raise Refused(_("This note no longer exists."))
        _insert(store, row["project"], Reply.load(row["reply"]), row["written_by"], None, row["quote"])


def _unsent(store: Store, note_id: int) -> Note:
    if (note := next((note for note in queued(store) if note.id == note_id), None)) is None:
        raise Refused(_("This note has already gone out."))
    return note


def _change(store: Store, note_id: int, **columns: object) -> None:
    with store.write():
        _unsent(store, note_id)
        store.update("notes", note_id, **columns)


def claim(store: Store, project: str, agent: str, carrier: int) -> Result | None:
    """Within a transaction: take the notes that are due to this agent. `mark_sent` follows the hand-over."""
    if not queued(store, project):
        return None
    processes.forget_dead(store)
    due = [note for note in queued(store, project) if note.recipient == agent and not note.held]
    if not due:
        return None
    # One result has one status, so a machine's notes never go out beside the person's.
    automatic = due[0].by in MACHINES
    due = due[:1] if automatic else [note for note in due if note.by not in MACHINES]
    for note in due:
        store.update("notes", note.id, state="sending", carrier=carrier)
    body = describe(due)
    images = tuple(name for note in due for name in results.image_files(note.reply))
    if automatic:
        return Result("automatic", f"{results.machine_remark(due[0].by)} It does not answer this call.", body, images)
    return Result("note", "The user wrote this earlier. It is not an answer to this call's question.", body, images)


def mark_sent(store: Store, carrier: int) -> None:
    for (note_id,) in store.rows("SELECT id FROM notes WHERE carrier = ? AND state = 'sending'", [carrier]):
        record_sent(store, note_id)
        store.update("questions", carrier, indexed=False)


def record_sent(store: Store, note_id: int) -> None:
    """With it, the late answer that it holds has been handed over."""
    now, sql = time.time(), "UPDATE notes SET state = 'sent', sent_at = ? WHERE id = ? RETURNING answers"
    if (question_id := store.value(sql, [now, note_id])) is not None:
        store.update("questions", question_id, state="delivered", delivered_at=now, rest=None)


def put_back(store: Store, carrier: int) -> None:
    """The result that held them was certainly not written."""
    store.run("UPDATE notes SET state = 'queued', carrier = NULL WHERE carrier = ? AND state = 'sending'", [carrier])


def describe(some: list[Note]) -> str:
    return "\n\n---\n\n".join(map(_describe_one, some))


def _describe_one(note: Note) -> str:
    words = note.reply.text if note.by in MACHINES else results.describe(Request(""), note.reply)
    if not note.quote:
        return words
    minutes = round((time.time() - note.written_at) / 60)
    age = f"{minutes} min" if minutes < 120 else f"{minutes // 60} h"
    return f"Written {age} ago, in reply to this earlier question:\n{results.quoted(note.quote)}\n\n{words}"
