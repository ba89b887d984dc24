"""Answering questions and sending notes from a terminal."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from cli.output import json_option, project_option, say, say_json, text_or_stdin, timestamp
from content.picture import Picture, discard
from inbox import actions, conversations, dialogs, processes, views, wording
from inbox.answers import check_image_count
from inbox.models import Choice, Outcome, Question, Refused, Reply, Request
from inbox.store import Store
from settings.i18n import _

_image_option = click.option(
    "--image", "images", multiple=True, type=click.Path(path_type=Path), help=_("Attach an image. Can be repeated.")
)


@click.command(help=_("List the open questions. `handraise history show ID` prints one whole."))
@json_option
def pending(as_json: bool) -> None:
    with Store() as store:
        dialogs.catch_up(store)
        found = [each for each in store.questions.unfinished() if each.status.is_open]
        if as_json:
            say_json(_record(question, store.questions.request(question.id)) for question in found)
            return
        for question in found:
            item, request = views.item(store, question.id), store.questions.request(question.id, with_message=False)
            lines = [
                *filter(None, (item.facts.replace("  ", " "), question.asks, item.status_text)),
                *_choices(request),
            ]
            if item.offer:
                lines += [item.offer.text, f"  handraise reply {question.id} --send-kept"]
            say(f"#{question.id}  {item.title}\n" + "".join(f"    {_one_line(line)}\n" for line in lines))
    if not found:
        say(_("No open questions."))


def _choices(request: Request) -> Iterator[str]:
    """The options, numbered through all of a request's questions, as `reply` takes them."""
    numbers = itertools.count(1)
    yield from (f"[{next(numbers)}] {option}" for option in request.options)
    for position, prompt in enumerate(request.prompts, 1):
        yield _("Question {number}: {question}").format(number=position, question=prompt.question)
        for option in prompt.options:
            extras = _("Recommended") * option.recommended, option.description
            yield f"  [{next(numbers)}] {' · '.join(filter(None, (option.label, *extras)))}"


def _one_line(text: str) -> str:
    return wording.shortened(" ".join(text.splitlines()), 400)


def _chosen(request: Request, numbers: tuple[int, ...], answers: tuple[tuple[int, str], ...]) -> Reply:
    """The reply that option numbers and answers to single questions stand for."""
    sizes = [len(request.options), *(len(prompt.options) for prompt in request.prompts)]
    places = [(group, index) for group, size in enumerate(sizes) for index in range(size)]
    if not all(0 < number <= len(places) for number in numbers):
        raise Refused(_("There is no option with that number. `handraise pending` lists them."))
    if not all(0 < number <= len(request.prompts) for number, _text in answers):
        raise Refused(_("This call has no question with that number. `handraise pending` lists them."))
    picked = sorted({places[number - 1] for number in numbers})
    ticked, *rest = (tuple(index for its, index in picked if its == group) for group in range(len(sizes)))
    texts = ("\n".join(text for its, text in answers if its == group) for group in range(1, len(sizes)))
    choices = tuple(map(Choice, rest, texts))
    return Reply("", ticked, choices if any(choice != Choice() for choice in choices) else ())


def _record(question: Question, request: Request) -> dict[str, Any]:
    return {
        "id": question.id,
        "kind": question.kind,
        "conversation": question.conversation,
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
@click.option(
    "-a",
    "--answer",
    "answers",
    multiple=True,
    type=(int, str),
    metavar="N TEXT",
    help=_("Answer question number N of several in words."),
)
@click.option("--done", is_flag=True, help=_("Tell the agent to end its turn."))
@click.option("--dismiss", is_flag=True, help=_("Close the question without an answer."))
@click.option("--queue", is_flag=True, help=_("If no agent waits, queue it as a note for its conversation."))
@click.option("--drop", is_flag=True, help=_("Give up on its answer, which no agent collected."))
@click.option("--send-kept", is_flag=True, help=_("Send its agent the late answer that `pending` offers beside it."))
def reply(
    question_id: int,
    text: str,
    ticked: tuple[int, ...],
    images: tuple[Path, ...],
    answers: tuple[tuple[int, str], ...],
    done: bool,
    dismiss: bool,
    queue: bool,
    drop: bool,
    send_kept: bool,
) -> None:
    has_reply = bool(text or ticked or images or answers or done)
    if dismiss and has_reply:
        raise click.UsageError(_("--dismiss sends nothing, so it takes no reply."))
    if (drop or send_kept) and sum((has_reply, dismiss, queue, drop, send_kept)) > 1:
        raise click.UsageError(_("--drop and --send-kept go with nothing else."))
    with Store() as store:
        processes.forget_dead(store)
        chosen = _chosen(store.questions.request(question_id, with_message=False), ticked, answers)
        if send_kept:
            offer = views.item(store, question_id).offer
            say(actions.send_offered(store, question_id, offer.note if offer else 0))
            return
        if dismiss or drop:
            say(actions.take(store, question_id, "drop" if drop else "dismiss", "terminal"))
            return
        words = text_or_stdin(text)
        outcome: Outcome = "done" if done else "answered"
        with _attached(images) as pictures:
            written = replace(chosen, text=words, images=pictures)
            if queue:
                said = actions.queue_about(
                    store, question_id, None if written.is_empty else written, "terminal", outcome
                )
            else:
                said = actions.submit(store, question_id, written, "terminal", outcome)
    say(said)


@click.command(help=_("Queue a note for a project or a conversation. Without TEXT, it is read from standard input."))
@click.argument("text", required=False)
@project_option
@_image_option
@click.option(
    "--to", metavar="AGENT", help=_("Who gets it: an id from `handraise agents`, or a name such as “Codex #2”.")
)
def send(text: str | None, project: str, images: tuple[Path, ...], to: str | None) -> None:
    with Store() as store:
        processes.forget_dead(store)
        target = _recipient(store, project, to)
        words = "" if images and text is None else text_or_stdin(text)
        with _attached(images) as pictures:
            said = actions.queue_note(store, target, Reply(words, images=pictures), "terminal")
    say(said)


def _recipient(store: Store, project: str, to: str | None) -> str:
    if to and (conversation := store.conversations.find(to)):
        return conversation.target
    folder = conversations.project_at(store, project)
    present = views.recipients(store, folder)
    if folder and not (present or Path(folder).is_dir() or folder in store.conversations.projects()):
        raise Refused(_("{path} is not a folder.").format(path=folder))
    if not to:
        return folder
    if named := next((each for each in present if each.label == to), None):
        return conversations.get(store, named.id).target
    raise Refused(_("No agent “{name}” is connected here. `handraise agents` lists the ids.").format(name=to))


@contextlib.contextmanager
def _attached(paths: tuple[Path, ...]) -> Iterator[tuple[Picture, ...]]:
    """Prepare images for sending. If the block fails, they are deleted again."""
    pictures: list[Picture] = []
    check_image_count(len(paths))
    try:
        for path in paths:
            from content import images

            pictures.append(images.attach(path, path.name))
        yield tuple(pictures)
    except Exception:
        for picture in pictures:
            discard(picture)
        raise
