"""One question: showing it, its files, and answering it."""

import asyncio
import base64
import io
import time
from dataclasses import dataclass
from pathlib import Path

from content import files
from content.html import code_html, markdown_html
from inbox import agents, answers, drafts, history, notes, overview, processes, projects, questions, results
from inbox.models import MAX_TEXT_BYTES, Outcome, Prompt, Question, Refused, Reply, Request
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _
from web.api.drafts import as_sent
from web.operation import Id, Operations

api = Operations()
_FIRST_SCREEN = 2_000  # characters
_GROWTH = 64
_PICTURE_SIDE = 2_000


@dataclass
class Excerpt:
    """The start of a message. Rendering megabytes takes seconds, so the page asks for ever longer ones."""

    html: str
    next_length: int | None

    @classmethod
    def of(cls, message: str, length: int) -> "Excerpt":
        if len(message) <= length:
            return cls(markdown_html(message), None)
        start = message[:length]
        return cls(markdown_html(start.rpartition("\n")[0] or start), length * _GROWTH)


@dataclass
class Asked:
    message: Excerpt
    options: tuple[str, ...]
    prompts: tuple[Prompt, ...]
    files: tuple[str, ...]
    original_task: str
    intention: str
    task_complete: bool | None
    earlier: int
    last_delivery: str


@dataclass
class Said:
    """A reply as the agent gets it."""

    words: str
    images: tuple[str, ...]

    @classmethod
    def of(cls, request: Request, reply: Reply) -> "Said":
        only_text = Reply(reply.text, reply.ticked, reply.choices, reply.comments, appended=reply.appended)
        is_plain = only_text == Reply(reply.text) and not (request.prompts and reply.choices)
        return cls(reply.text if is_plain else results.describe(request, only_text), results.image_files(reply))


@dataclass
class Standing:
    question: Question
    name: str
    who: str
    when: str
    sentence: str
    draft: Reply
    answer: Said | None
    author: str
    notes: list[Said]


@dataclass
class ShownFile:
    remark: str
    html: str = ""
    picture: str = ""


@dataclass
class Answer:
    reply: Reply
    outcome: Outcome = "answered"
    queue: bool = False


@dataclass
class Afterthought:
    reply: Reply | None = None


@api.at("GET", "/api/questions/{question_id}")
def read_question(store: Store, question_id: Id) -> Asked:
    """What the agent asked. Of a long message, only the first screen."""
    request = questions.request_of(store, question_id)
    earlier = history.Scope((questions.get(store, question_id).project,), before=question_id)
    delivered_at = history.last_delivery(store, earlier)
    return Asked(
        Excerpt.of(request.message, _FIRST_SCREEN),
        request.options,
        request.prompts,
        request.files,
        request.original_task,
        request.intention,
        request.task_complete,
        history.count(store, earlier),
        overview.clock(delivered_at) if delivered_at else "",
    )


@api.at("GET", "/api/questions/{question_id}/message")
async def read_message(store: Store, question_id: Id, length: Id = MAX_TEXT_BYTES) -> Excerpt:
    """The message as HTML, or its first `length` characters."""
    return await asyncio.to_thread(Excerpt.of, questions.request_of(store, question_id).message, length)


@api.at("GET", "/api/questions/{question_id}/markdown")
def read_markdown(store: Store, question_id: Id) -> str:
    """The message as the agent wrote it."""
    return questions.request_of(store, question_id).message


@api.at("GET", "/api/questions/{question_id}/standing")
def read_standing(store: Store, question_id: Id) -> Standing:
    """What changes: whether an agent listens, the draft, and the answer."""
    question, reply = questions.get(store, question_id), questions.reply_of(store, question_id)
    labels = {agent.id: agent.label for agent in agents.connected(store, question.project)}
    waited = _("waiting {time}").format(time=overview.duration(time.time() - question.asked_at))
    return Standing(
        question,
        projects.name(question.project),
        labels.get(question.agent, question.client),
        waited if question.status == "waiting" else overview.clock(question.asked_at),
        overview.standing(question),
        drafts.load(store, question_id),
        Said.of(questions.request_of(store, question_id), reply) if reply and not reply.is_empty else None,
        overview.author(question),
        [Said.of(Request(""), note.reply) for note in notes.carried_by(store, question_id)],
    )


@api.at("GET", "/api/questions/{question_id}/files/{index}")
async def read_file(store: Store, question_id: Id, index: Id) -> ShownFile:
    """One of the files that the question lists, by its position: a picture, a diff or text."""
    question, listed = questions.get(store, question_id), questions.request_of(store, question_id).files
    if index >= len(listed):
        raise Refused(_("The question lists no such file."))
    if question.remote:
        return ShownFile(_("Not shown: this agent called over HTTP, and may be on another machine."))
    return await asyncio.to_thread(_load, question.project, listed[index])


def _load(project: str, spelled: str) -> ShownFile:
    shown = files.load(project, spelled)
    try:
        picture = _data_url(shown.picture) if shown.picture else ""
    except HandraiseError as error:
        return ShownFile(str(error))
    return ShownFile(shown.remark, code_html(shown.code) if shown.code else "", picture)


def _data_url(path: Path) -> str:
    from content import images

    image, encoded = images.decode(images.read(path), path.name), io.BytesIO()
    image.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE * 8))
    image.save(encoded, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"


@api.at("POST", "/api/questions/{question_id}/answer")
def answer(store: Store, question_id: Id, body: Answer) -> None:
    """Answer or dismiss. With `queue`, an answer that nobody waits for goes out as a note. 409 if it has one."""
    if body.outcome == "dismissed":
        answers.dismiss(store, question_id, "page")
        return
    if body.queue:
        processes.forget_dead(store)
    if body.queue and questions.get(store, question_id).status == "unawaited":
        notes.queue_answer(store, question_id, as_sent(store, body.reply), "page")
    else:
        answers.answer(store, question_id, as_sent(store, body.reply), "page", body.outcome)


@api.at("POST", "/api/questions/{question_id}/note")
def queue_as_note(store: Store, question_id: Id, body: Afterthought) -> None:
    """Queue a note that quotes the question: `reply`, or without it the stored answer."""
    notes.queue_answer(store, question_id, body.reply and as_sent(store, body.reply), "page")


@api.at("POST", "/api/questions/{question_id}/seen")
def mark_seen(store: Store, question_id: Id) -> None:
    """The person has it on screen."""
    questions.mark_seen(store, question_id)


@api.at("DELETE", "/api/finished")
def clear_finished(store: Store) -> None:
    """Take the finished questions off the list. History keeps them."""
    questions.clear_finished(store)
