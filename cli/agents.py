"""Listing the conversations."""

import click

from cli.output import json_option, say, say_json
from inbox import conversations, dialogs, projects, wording
from inbox.store import Store
from settings.i18n import N_, _

_STATES = {"waiting": N_("needs you"), "idle": N_("finished its turn"), "working": N_("working"), "ended": N_("ended")}


@click.command(help=_("List the agents' conversations."))
@click.option("--all", "with_ended", is_flag=True, help=_("Also those that have ended."))
@json_option
def agents(with_ended: bool, as_json: bool) -> None:
    with Store() as store:
        dialogs.catch_up(store)
        found, unfinished = store.conversations.connected(), store.questions.unfinished()
        if with_ended:
            found += store.conversations.ended() + store.conversations.ended(archived=True)
    states = {each.id: conversations.state(each, unfinished) for each in found}
    if as_json:
        fields = ("id", "title", "client", "project", "branch")
        say_json({name: getattr(each, name) for name in fields} | {"state": states[each.id]} for each in found)
        return
    names, labels = projects.names({each.repository or each.project for each in found}), conversations.labels(found)
    for each in found:
        facts = (
            names[each.repository or each.project],
            wording.place(each),
            labels[each.id],
            _(_STATES[states[each.id]]),
        )
        say(f"{each.id}  {each.title}\n    {' · '.join(filter(None, facts))}")
    if not found:
        say(_("No agent is connected"))
