"""The side list, as the window and the page both show it."""

import time
from dataclasses import dataclass
from typing import Literal

from inbox import agents, notes, projects, questions
from inbox.drafts import Target
from inbox.models import MACHINES, Question, Status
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
AUTHORS = {
    "window": N_("you"),
    "page": N_("you, on the web page"),
    "terminal": N_("you, in a terminal"),
    "reviewer": N_("the reviewer"),
    "away": N_("the away text"),
    "api": N_("the API"),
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


def entries(store: Store) -> list[Entry]:
    """In the order of GROUPS. Call `presence.forget_dead` now and then, or a killed agent still shows."""
    connected, listed, queued = agents.connected(store), questions.listed(store), notes.queued(store)
    labels = {agent.id: agent.label for agent in connected}
    found = [_question_entry(question, labels) for question in listed if question.for_person or _is_stranded(question)]
    asking = {question.agent for question in listed if question.status is Status.WAITING and question.for_person}
    recent = store.rows("SELECT path, client FROM projects WHERE path != '' ORDER BY asked_at DESC LIMIT 50")
    with_notes = dict.fromkeys((note.project for note in queued), "")
    offline = 0
    for project, last_client in (with_notes | {row["path"]: row["client"] for row in recent}).items():
        present = [agent for agent in connected if agent.project == project]
        working = [agent.label for agent in present if agent.id not in asking]
        offline += not present
        if working or project in with_notes or (not present and offline <= _OFFLINE_LISTED):
            who = ", ".join(working or [agent.label for agent in present]) or last_client
            line = _notes_line([note for note in queued if note.project == project])
            unread = sum(each.project == project and each.answered_by in MACHINES and not each.seen for each in listed)
            group: Group = "working" if present else "offline"
            found.append(Entry(group, project, project, projects.name(project), who, line, unread=unread))
    newest_first = [entry for entry in reversed(found) if entry.group == "finished"]
    return [entry for group in GROUPS if group != "finished" for entry in found if entry.group == group] + newest_first


def _is_stranded(question: Question) -> bool:
    """The reviewer had it, and its agent has gone."""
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


def _notes_line(queued: list[notes.Note]) -> str:
    if any(note.held for note in queued):
        return _("A note needs your confirmation")
    if not queued:
        return _("Write a note")
    return ngettext("{count} note queued", "{count} notes queued", len(queued)).format(count=len(queued))


def standing(question: Question) -> str:
    """What the person should know before they write, or about what they wrote. Empty for a plain waiting question."""
    match question.status:
        case Status.WAITING if question.perhaps_abandoned:
            return _("This agent has asked something else since, and may no longer be listening here.")
        case Status.WAITING if question.repeat_of:
            return _("This repeats a question that was still open. Each gets its own answer.")
        case Status.WAITING:
            return question.notice
        case Status.UNAWAITED if question.project:
            return _("The agent stopped waiting. Your reply is kept and can go out with its next call.")
        case Status.UNAWAITED:
            return _("The agent stopped waiting. Your reply is kept in case it comes back to this question.")
        case Status.HANDING_OVER:
            return _("Answered by {who}. The agent has not collected all of it yet.").format(who=author(question))
        case Status.UNCOLLECTED:
            return _("The agent did not collect this answer. It is kept, and can go out as a note.")
        case Status.QUEUED:
            return _("Queued. It goes out as a note with the agent's next call.")
        case _ if question.outcome == "dismissed":
            return _("Dismissed without an answer.")
        case Status.DELIVERED:
            message = _("Answered by {who}, and handed to the client at {time}.")
            return message.format(who=author(question), time=clock(question.delivered_at or 0))
        case _:
            return _("Closed. This answer was not handed over.")


def author(question: Question) -> str:
    return _(AUTHORS.get(question.answered_by or "window", question.answered_by or ""))


def clock(moment: float) -> str:
    """The time of day, with the date unless it is today's."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", then)


def duration(seconds: float) -> str:
    for unit, template in ((86_400, N_("{count} d")), (3_600, N_("{count} h")), (60, N_("{count} min"))):
        if seconds >= unit:
            return _(template).format(count=int(seconds // unit))
    return _("{count} s").format(count=max(0, int(seconds)))
