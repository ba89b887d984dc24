"""Asking, answering and sending notes from a terminal."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cli.output import json_option, say, say_json, text_or_stdin, timestamp
from content.picture import Picture
from inbox import actions, answers, overview, processes, projects, wording
from inbox.models import Outcome, Question, Refused, Reply, Request, Status
from inbox.store import Store
from settings.i18n import _

_image_option = click.option(
    "--image", "images", multiple=True, type=click.Path(path_type=Path), help=_("Attach an image. Can be repeated.")
)
_project_option = click.option(
    "--project", default=".", metavar="DIR", help=_("The project's folder; by default the current one.")
)


@click.command(help=_("Ask from a script, and print the result. Without TEXT, it is read from standard input."))
@click.argument("text", required=False)
@click.option("-o", "--option", "options", multiple=True, help=_("An option to tick. Can be repeated."))
@click.option("-f", "--file", "files", multiple=True, metavar="PATH", help=_("A file to show. Can be repeated."))
@click.option("--resume", metavar="TOKEN", help=_("Keep waiting, with the token from an earlier result."))
@_project_option
def ask(text: str | None, options: tuple[str, ...], files: tuple[str, ...], resume: str | None, project: str) -> None:
    import asyncio

    from clients import timing
    from connectors import tool_call
    from connectors.call_waiter import CallWaiter
    from inbox.models import Caller
    from settings import log

    async def run() -> None:
        waiter = CallWaiter.join("server")
        try:
            handover = await tool_call.handle_call(
                waiter, Caller(timing.terminal(), projects.canonical(project)), arguments
            )
            try:
                say(handover.result.text)
                sys.stdout.flush()
            except BaseException:
                waiter.record_unwritten(handover, "standard output is closed")
                raise
            waiter.record_written(handover)
        finally:
            await waiter.close()

    arguments = {
        "message": None if resume else text_or_stdin(text),
        "predefined_options": list(options),
        "files": [str(Path(path).absolute()) for path in files],
        "resume": resume,
    }
    log.start("ask")
    asyncio.run(run())


@click.command(help=_("List the open questions."))
@json_option
def pending(as_json: bool) -> None:
    with Store() as store:
        processes.forget_dead(store)
        found = [(each, store.questions.request(each.id)) for each in store.questions.listed() if each.status.is_open]
    if as_json:
        say_json(_record(question, request) for question, request in found)
        return
    for question, request in found:
        state = _(overview.GROUPS["waiting" if question.status is Status.WAITING else "unawaited"])
        facts = (projects.name(question.project), question.client, wording.duration(time.time() - question.asked_at))
        lines = [*request.message.splitlines(), *(f"[{n}] {option}" for n, option in enumerate(request.options, 1))]
        for prompt in request.prompts:
            lines += [f"? {prompt.question}", *(f"  - {option.label}" for option in prompt.options)]
        say(f"#{question.id}  {' · '.join((*facts, state))}\n" + "".join(f"    {line}\n" for line in lines))
    if not found:
        say(_("No open questions."))


def _record(question: Question, request: Request) -> dict[str, Any]:
    return {
        "id": question.id,
        "project": question.project,
        "branch": question.branch,
        "client": question.client,
        "status": question.status,
        "asked_at": timestamp(question.asked_at),
        "repeat_of": question.repeat_of,
        "message": request.message,
        "options": request.options,
        "questions": [asdict(prompt) for prompt in request.prompts],
        "files": request.files,
    }


@click.command(help=_("Answer question ID. With - as TEXT, it is read from standard input."))
@click.argument("question_id", metavar="ID", type=click.IntRange(0, 2**62))
@click.argument("text", default="")
@click.option("-o", "--option", "ticked", multiple=True, type=int, metavar="N", help=_("Tick option number N."))
@_image_option
@click.option("--done", is_flag=True, help=_("Tell the agent to end its turn."))
@click.option("--dismiss", is_flag=True, help=_("Close the question without an answer."))
@click.option("--queue", is_flag=True, help=_("If no agent waits, send it as a note with the project's next call."))
@click.option("--drop", is_flag=True, help=_("Give up on its answer, which no agent collected."))
def reply(
    question_id: int,
    text: str,
    ticked: tuple[int, ...],
    images: tuple[Path, ...],
    done: bool,
    dismiss: bool,
    queue: bool,
    drop: bool,
) -> None:
    if dismiss and (text or ticked or images or done):
        raise click.UsageError(_("--dismiss sends nothing, so it takes no reply."))
    if drop and (text or ticked or images or done or dismiss or queue):
        raise click.UsageError(_("--drop goes with nothing else."))
    with Store() as store:
        processes.forget_dead(store)
        store.questions.get(question_id)
        written = Reply(text_or_stdin(text), tuple(sorted({number - 1 for number in ticked})), images=_attach(images))
        outcome: Outcome = "done" if done else "answered"
        if dismiss or drop:
            say(actions.take(store, question_id, "drop" if drop else "dismiss", "terminal"))
        elif queue:
            say(actions.queue_about(store, question_id, None if written.is_empty else written, "terminal", outcome))
        else:
            say(actions.submit(store, question_id, written, "terminal", outcome))
            if "drop" in (offered := actions.offered(store.questions.get(question_id))) and "queue_answer" in offered:
                say(_("To send it as a note: handraise reply {id} --queue").format(id=question_id))


@click.command(help=_("Queue a note for the project's next call. Without TEXT, it is read from standard input."))
@click.argument("text", required=False)
@_project_option
@_image_option
@click.option("--to", metavar="AGENT", help=_("Which of the project's agents gets it, such as “Codex #2”."))
def send(text: str | None, project: str, images: tuple[Path, ...], to: str | None) -> None:

    with Store() as store:
        folder = project if project in store.agents.projects() else projects.canonical(project)
        if folder and not Path(folder).is_dir() and folder not in store.agents.projects():
            raise Refused(_("{path} is not a folder.").format(path=folder))
        processes.forget_dead(store)
        present = {agent.label: agent.id for agent in store.agents.connected(folder)}
        if to and to not in present:
            raise Refused(
                _("No agent “{name}” is connected here. There are: {names}").format(name=to, names=list(present))
            )
        words = "" if images and text is None else text_or_stdin(text)
        say(actions.queue_note(store, folder, Reply(words, images=_attach(images)), "terminal", present.get(to or "")))
    if len(present) > 1 and not to:
        say(_("Several agents work there ({names}): choose one in the window.").format(names=", ".join(present)))


def _attach(paths: tuple[Path, ...]) -> tuple[Picture, ...]:
    if not paths:
        return ()
    from content import images

    answers.check_image_count(len(paths))
    return tuple(images.attach(path, path.name) for path in paths)
