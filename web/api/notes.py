"""A project's notes."""

from dataclasses import dataclass

from inbox import agents, drafts, notes, overview, projects, results
from inbox.agents import Agent
from inbox.models import Reply
from inbox.store import Store
from web.api.drafts import as_sent
from web.operation import Id, Operations

api = Operations()


@dataclass
class ShownNote:
    id: int
    text: str
    quote: str
    images: tuple[str, ...]
    when: str
    recipient: str | None
    held: bool


@dataclass
class Board:
    name: str
    agents: list[Agent]
    queued: list[ShownNote]
    sent: list[ShownNote]
    draft: Reply


@dataclass
class NewNote:
    project: str
    reply: Reply
    agent: str | None = None


@dataclass
class Wording:
    text: str


@dataclass
class Recipient:
    agent: str | None = None


def _shown(note: notes.Note) -> ShownNote:
    when, images = overview.clock(note.sent_at or note.written_at), results.image_files(note.reply)
    return ShownNote(note.id, note.reply.text, note.quote, images, when, note.recipient, note.held)


@api.at("GET", "/api/notes")
def read_notes(store: Store, project: str) -> Board:
    """A project's agents, its queued and last sent notes, and the draft of the next."""
    queued, sent = (
        [_shown(note) for note in found] for found in (notes.queued(store, project), notes.sent(store, project))
    )
    return Board(projects.name(project), agents.connected(store, project), queued, sent, drafts.load(store, project))


@api.at("POST", "/api/notes")
def queue_note(store: Store, body: NewNote) -> None:
    """Queue a note for the project's next call."""
    notes.queue(store, body.project, as_sent(store, body.reply), "page", body.agent)


@api.at("DELETE", "/api/notes")
def empty_queue(store: Store, project: str) -> None:
    """Delete all queued notes of a project."""
    notes.empty(store, project)


@api.at("PATCH", "/api/notes/{note_id}")
def edit_note(store: Store, note_id: Id, body: Wording) -> None:
    """Change a queued note's text."""
    notes.edit(store, note_id, body.text)


@api.at("DELETE", "/api/notes/{note_id}")
def remove_note(store: Store, note_id: Id) -> None:
    """Delete a queued note."""
    notes.remove(store, note_id)


@api.at("POST", "/api/notes/{note_id}/pin")
def pin_note(store: Store, note_id: Id) -> None:
    """Move a note to the top of its queue."""
    notes.pin_to_top(store, note_id)


@api.at("POST", "/api/notes/{note_id}/confirm")
def confirm_note(store: Store, note_id: Id, body: Recipient) -> None:
    """Say that a held note should still go, and to which agent."""
    notes.confirm(store, note_id, body.agent)


@api.at("POST", "/api/notes/{note_id}/again")
def send_note_again(store: Store, note_id: Id) -> None:
    """Queue a sent note once more."""
    notes.send_again(store, note_id)
