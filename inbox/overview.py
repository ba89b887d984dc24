"""The side list, as the window and the page both show it."""

from dataclasses import dataclass
from typing import Literal

from inbox import notes, projects
from inbox.models import Note, Question, Status, Target
from inbox.store import Store
from settings.i18n import N_, _, ngettext

Group = Literal["waiting", "unawaited", "working", "offline", "finished"]
GROUPS: dict[Group, str] = {
    "waiting": N_("Waiting for you"),
    "unawaited": N_("Agent stopped waiting"),
    "working": N_("Working"),
    "offline": N_("Offline"),
    "finished": N_("Finished"),
}
_OFFLINE_LISTED = 5


@dataclass(frozen=True)
class Entry:
    """A question, or a project to which a note can be written."""

    group: Group
    target: Target
    project: str
    name: str
    who: str
    line: str
    question: Question | None = None
    unread: int = 0  # a new question; for a project, the exchanges that a machine answered and nobody has seen

    @property
    def arrival(self) -> str:
        """A name for this call on the person's attention, or "". A surface announces each name once."""
        return f"{self.question.id}-{self.question.times_asked}" if self.question and self.group == "waiting" else ""


def entries(store: Store) -> list[Entry]:
    """The list, in the order of GROUPS. Call `presence.forget_dead` now and then, or a killed agent still shows."""
    connected, listed, queued = store.agents.connected(), store.questions.listed(), notes.queued(store)
    labels = {agent.id: agent.label for agent in connected}
    found = [_question_entry(question, labels) for question in listed if question.for_person or _is_stranded(question)]
    asking = {question.agent for question in listed if question.status is Status.WAITING and question.for_person}
    recent = {path: client for path, client in store.agents.projects(limit=50).items() if path}
    with_notes = dict.fromkeys((note.project for note in queued), "")
    offline = 0
    for project, last_client in (with_notes | recent).items():
        present = [agent for agent in connected if agent.project == project]
        working = [agent.label for agent in present if agent.id not in asking]
        offline += not present
        if working or project in with_notes or (not present and offline <= _OFFLINE_LISTED):
            who = ", ".join(working or [agent.label for agent in present]) or last_client
            line = _notes_line([note for note in queued if note.project == project])
            unread = sum(each.project == project and each.is_automatic and not each.seen for each in listed)
            group: Group = "working" if present else "offline"
            found.append(Entry(group, project, project, projects.name(project), who, line, unread=unread))
    newest_first = [entry for entry in reversed(found) if entry.group == "finished"]
    return [entry for group in GROUPS if group != "finished" for entry in found if entry.group == group] + newest_first


def _is_stranded(question: Question) -> bool:
    """Whether it is unfinished with no agent listening. The person then gets it, even from the reviewer."""
    return question.status in (Status.UNAWAITED, Status.UNCOLLECTED)


def _question_entry(question: Question, labels: dict[str, str]) -> Entry:
    group: Group = "waiting" if question.status is Status.WAITING else "finished"
    if _is_stranded(question):
        group = "unawaited"
    line = _("Repeat: {title}").format(title=question.title) if question.repeat_of else question.title
    who, unread = labels.get(question.agent, question.client), question.status.is_open and not question.seen
    return Entry(
        group, question.id, question.project, projects.name(question.project), who, line, question, int(unread)
    )


def _notes_line(queued: list[Note]) -> str:
    if any(note.held for note in queued):
        return _("A note needs your confirmation")
    if not queued:
        return _("Write a note")
    return ngettext("{count} note queued", "{count} notes queued", len(queued)).format(count=len(queued))
