"""Notes for an agent that is at work: they go out through a hook, with the result of its next tool call."""

import itertools
from collections.abc import Callable, Collection

from connectors.turn_state import Turn
from inbox import notes, processes, results
from inbox.models import Note

_LEAD = "[note] The user wrote this through Handraise while you were working. It is not part of the tool's output.\n"
_FETCH = "The user has left a note for you. Call interactive_feedback now, with a line on where you are, to get it."
_MAX_BYTES = 6_000  # clients cut what a hook adds, or move it to a file, at about 10 kB


def deliver(turn: Turn, projects: Collection[str], garbled: str, write: Callable[[str], None]) -> None:
    """Write the notes that are due. For one that a hook cannot carry whole, tell the agent, once, to call."""
    store = turn.store
    processes.forget_dead(store)
    with store.write(sync=False):
        due = _due(turn, projects)
        fitting = (due[:count] for count in range(1, len(due) + 1))
        going = max(itertools.takewhile(lambda some: _fit(some, garbled), fitting), key=len, default=[])
        for note in going:
            store.notes.update(note.id, state="sending", carrier=None)  # if we die now, the person decides
        if not going and due and turn.read().announced != due[0].id:
            turn.record(announced=due[0].id)
            write(_FETCH)
    if not going:
        return
    write(_LEAD + results.describe_notes(going))
    with store.write():
        for note in going:
            notes.record_sent(store, note)


def _due(turn: Turn, projects: Collection[str]) -> list[Note]:
    """Those for the agent that this conversation has proved to be, and those for the project's next agent."""
    agent = turn.read().agent
    return [
        note
        for note in notes.queued(turn.store)
        if not note.held
        and note.by_person
        and (note.recipient == agent if note.recipient else note.project in projects)
    ]


def _fit(some: list[Note], garbled: str) -> bool:
    words = results.describe_notes(some)
    is_whole = not any(note.reply.images for note in some) and not set(garbled) & set(words)
    return is_whole and len(words.encode(errors="replace")) <= _MAX_BYTES
