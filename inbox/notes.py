"""Notes: what the person writes for an agent that is not asking. Each goes out once, with a later call."""

import time
from dataclasses import replace

from inbox import answers, processes, question_state, results
from inbox.models import PERSON, Agent, Author, Note, Question, Refused, Reply, Status
from inbox.results import Result
from inbox.store import Store
from settings.i18n import _

FRESH_SECONDS = 24 * 3600
_QUOTE_LENGTH = 600


def queue(store: Store, project: str, reply: Reply, by: Author, agent: str | None = None) -> int:
    """Queue a note for `agent`, or for the project's agent if it has just one."""
    with store.write():
        return _insert(store, project, reply, agent, written_by=by, by_person=by in PERSON)


def queue_answer(store: Store, question: Question) -> None:
    """Queue a question's stored answer as a note that quotes the question."""
    author = {"written_by": question.answered_by, "by_person": question.by_person, "written_at": question.answered_at}
    reply = store.questions.reply(question.id) or Reply()
    _insert_about(store, question, reply, question.outcome == "done", answers=question.id, **author)


def queue_afterthought(store: Store, question: Question, reply: Reply, by: Author, ends_turn: bool) -> None:
    """Queue more words on a question that is over."""
    answers.check_ticks(store, question.id, reply, by)
    _insert_about(store, question, reply, ends_turn, written_by=by, by_person=by in PERSON)


def _insert_about(store: Store, question: Question, reply: Reply, ends_turn: bool, **columns: object) -> None:
    request = store.questions.request(question.id)
    if reply.ticked or reply.choices:  # a note has no options, so the choices go as words
        reply = replace(reply, text=results.describe(request, Reply(reply.text, reply.ticked, reply.choices)))
    quote = request.message or "\n".join(prompt.question for prompt in request.prompts)
    quote = quote if len(quote) <= _QUOTE_LENGTH else f"{quote[:_QUOTE_LENGTH]}…"
    _insert(store, question.project, reply, question.agent, quote, ends_turn, **columns)


def _insert(
    store: Store,
    project: str,
    reply: Reply,
    agent: str | None,
    quote: str = "",
    ends_turn: bool = False,
    /,
    **columns: object,
) -> int:
    if not project:
        raise Refused(_("A note needs a project. The home folder and / are none."))
    if reply.is_empty and not ends_turn:
        raise Refused(_("The note is empty."))
    answers.check_sendable(reply)
    processes.forget_dead(store)
    present = store.agents.connected(project)
    agent = agent or (present[0].id if len(present) == 1 else None)
    reply = replace(reply, ticked=(), choices=()).sealed()
    return store.notes.add(reply, project=project, agent=agent, quote=quote, ends_turn=ends_turn, **columns)


def queued(store: Store, project: str | None = None) -> list[Note]:
    """The notes that wait, in the order in which they go out, each with who gets it or whether it is held."""
    unsent = store.notes.unsent(project)
    present = store.agents.connected(project) if unsent else []
    return [_addressed(note, present) for note in unsent if not _is_on_its_way(store, note)]


def _is_on_its_way(store: Store, note: Note) -> bool:
    carrier = store.questions.find(note.carrier) if note.state == "sending" and note.carrier else None
    return carrier is not None and carrier.status in (Status.WAITING, Status.HANDING_OVER)


def _addressed(note: Note, connected: list[Agent]) -> Note:
    present = [agent.id for agent in connected if agent.project == note.project]
    # An agent that is restarted gets a new id. A script's request, though, was for one conversation only.
    successor = present[0] if len(present) == 1 and (note.by_person or not note.recipient) else None
    recipient = note.recipient if note.recipient in present else successor
    held = (
        note.state == "sending"  # its call broke off, so it may have arrived
        or time.time() - note.confirmed_at > FRESH_SECONDS
        or (recipient is None and bool(present))
    )
    return replace(note, recipient=recipient, held=held)


def confirm(store: Store, note_id: int, agent: str | None) -> None:
    """Let a held note go, to the agent that the person names."""
    with store.write():
        _unsent(store, note_id)
        store.notes.update(note_id, agent=agent, confirmed_at=time.time(), state="queued", carrier=None)


def edit(store: Store, note_id: int, text: str) -> None:
    with store.write():
        note = _unsent(store, note_id)
        reply = replace(note.reply, text=text)
        if reply.is_empty:
            raise Refused(_("The note is empty."))
        answers.check_size(reply)
        if note.answers:  # a resume must not deliver the old words in its place
            question_state.close(store, note.answers)
        store.notes.update(note_id, reply=reply.dump(), confirmed_at=time.time())


def pin_to_top(store: Store, note_id: int) -> None:
    with store.write():
        store.notes.move_to_top(_unsent(store, note_id).id)


def remove(store: Store, note_id: int) -> None:
    with store.write():
        store.notes.remove(_unsent(store, note_id).id)


def empty(store: Store, project: str) -> None:
    with store.write():
        for note in queued(store, project):
            store.notes.remove(note.id)


def send_again(store: Store, note_id: int) -> None:
    with store.write():
        if (note := store.notes.find(note_id)) is None:
            raise Refused(_("This note no longer exists."))
        author = {"written_by": note.by, "by_person": note.by_person}
        _insert(store, note.project, note.reply, None, note.quote, note.ends_turn, **author)


def _unsent(store: Store, note_id: int) -> Note:
    if (note := next((note for note in queued(store) if note.id == note_id), None)) is None:
        raise Refused(_("This note has already gone out."))
    return note


def claim(store: Store, project: str, agent: str, carrier: int) -> Result | None:
    """Take the notes that are due to this agent, within a transaction. `record_sent` follows the hand-over."""
    if not queued(store, project):
        return None
    processes.forget_dead(store)
    due = [note for note in queued(store, project) if note.recipient == agent and not note.held]
    if not due:
        return None
    # One result has one status, so a machine's notes never go out beside the person's.
    due = [note for note in due if note.by_person] if due[0].by_person else due[:1]
    for note in due:
        store.notes.update(note.id, state="sending", carrier=carrier)
    return results.of_notes(due)


def record_sent(store: Store, note: Note) -> None:
    """Record that a note was handed over, and with it the late answer that it holds."""
    store.notes.update(note.id, state="sent", sent_at=time.time())
    if note.carrier:
        store.questions.update(note.carrier, indexed=False)
    if note.answers:
        question_state.deliver(store, note.answers)
