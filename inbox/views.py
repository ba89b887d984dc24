"""What a surface draws for one item: a question, or a project to which a note can be written."""

import time
from dataclasses import dataclass
from typing import Literal

from inbox import actions, projects, wording
from inbox.actions import Action
from inbox.models import Question, Scope, Status
from inbox.store import Store
from settings.i18n import _, ngettext

_EARLIER_COUNTED = 100


@dataclass(frozen=True)
class Item:
    name: str
    who: str
    when: str
    status_text: str
    tone: Literal["muted", "warning"]
    placeholder: str
    send: Action  # what the main button does
    actions: dict[Action, str]  # all that it allows now, with their labels
    remedies: tuple[Action, ...]  # those that stand beside the status text


def item(store: Store, project: str, question: Question | None) -> Item:
    offered, agents = actions.offered(question), store.agents.connected(project)
    send, name, note_hint = next(iter(offered)), projects.name(project), _("A note for the agent's next call")
    if question is None:
        return Item(name, ", ".join(agent.label for agent in agents), "", "", "muted", note_hint, send, offered, ())
    status = question.status
    waited = _("waiting {time}").format(time=wording.duration(time.time() - question.asked_at))
    return Item(
        name,
        next((agent.label for agent in agents if agent.id == question.agent), question.client),
        waited if status is Status.WAITING else wording.clock(question.asked_at),
        wording.status_text(question),
        "muted" if status.is_finished or status is Status.QUEUED else "warning",
        _("Reply, or type / for saved prompts") if status.is_open else note_hint,
        send,
        offered,
        () if status is Status.WAITING else tuple(offered)[1:],
    )


def earlier(store: Store, question: Question) -> str:
    """A line on the exchanges before this question. Empty if there are none."""
    scope = Scope((question.project,), before=question.id)
    if not (count := store.history.count(scope, at_most=_EARLIER_COUNTED)):
        return ""
    text = ngettext("{count} earlier exchange", "{count} earlier exchanges", count)
    parts = [text.format(count=count if count < _EARLIER_COUNTED else f"{_EARLIER_COUNTED - 1}+")]
    if delivered_at := store.history.last_delivery(scope):
        parts.append(_("last answer handed over {time}").format(time=wording.clock(delivered_at)))
    return "  ·  ".join(parts)
