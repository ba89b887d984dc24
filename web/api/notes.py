"""A project's notes."""

from dataclasses import dataclass

from fastapi import APIRouter

from inbox import actions, notes, questions, results, views, wording
from inbox.models import Note, Reply
from web.api.parameters import Id, OpenStore

api = APIRouter()


@dataclass
class ShownNote:
    id: int
    text: str
    quote: str
    images: tuple[str, ...]
    when: str
    recipient: str | None
    held: bool
    words: str
    fate: str


@dataclass
class Board:
    name: str
    agents: list[views.Recipient]
    queued: list[ShownNote]
    sent: list[ShownNote]
    draft: Reply
    item: views.Item


@dataclass
class NewNote:
    project: str
    reply: Reply
    agent: str | None = None


@dataclass
class Wording:
    text: str


@dataclass
class Addressee:
    agent: str | None = None


@dataclass
class Project:
    project: str


def shown(note: Note) -> ShownNote:
    when, images = wording.clock(note.sent_at or note.written_at), results.image_files(note.reply)
    fate = "" if note.sent_at else wording.fate(note)
    words = results.note_in_words(note)
    return ShownNote(note.id, note.reply.text, note.quote, images, when, note.recipient, note.held, words, fate)


@api.get("/api/notes")
async def read_notes(store: OpenStore, project: str) -> Board:
    """The agents, the queued and last sent notes, and the next one's draft, for a project or a conversation."""
    item = views.item(store, project)
    queue = views.queue(store, item)
    queued, sent = list(map(shown, queue.queued)), list(map(shown, queue.sent))
    return Board(item.name, queue.recipients, queued, sent, store.drafts.get(project), item)


@api.post("/api/notes/seen", status_code=204)
async def mark_project_seen(store: OpenStore, body: Project) -> None:
    """Record that the person has the project on screen."""
    questions.mark_seen(store, body.project)


@api.post("/api/notes", status_code=204)
async def queue_note(store: OpenStore, body: NewNote) -> None:
    """Queue a note for the project's next call."""
    actions.queue_note(store, body.project, body.reply, "page", body.agent)


@api.delete("/api/notes", status_code=204)
async def empty_queue(store: OpenStore, project: str) -> None:
    """Delete all queued notes of a project."""
    notes.empty(store, views.queue(store, views.item(store, project)).queued)


@api.patch("/api/notes/{note_id}", status_code=204)
async def edit_note(store: OpenStore, note_id: Id, body: Wording) -> None:
    """Change a queued note's text."""
    notes.edit(store, note_id, body.text)


@api.delete("/api/notes/{note_id}", status_code=204)
async def remove_note(store: OpenStore, note_id: Id) -> None:
    """Delete a queued note."""
    notes.remove(store, note_id)


@api.post("/api/notes/{note_id}/pin", status_code=204)
async def pin_note(store: OpenStore, note_id: Id) -> None:
    """Move a note to the top of its queue."""
    notes.pin_to_top(store, note_id)


@api.post("/api/notes/{note_id}/confirm", status_code=204)
async def confirm_note(store: OpenStore, note_id: Id, body: Addressee) -> None:
    """Say that a held note should still go, and to which agent."""
    notes.confirm(store, note_id, body.agent)


@api.post("/api/notes/{note_id}/again", status_code=204)
async def send_note_again(store: OpenStore, note_id: Id) -> None:
    """Queue a sent note once more."""
    notes.send_again(store, note_id)
