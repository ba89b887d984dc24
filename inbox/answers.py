"""Answering a question. The first answer, from any surface, is the answer."""

import contextlib
import time

from inbox import drafts, questions
from inbox.models import MACHINES, MAX_IMAGES, MAX_TEXT_BYTES, Author, Outcome, Refused, Reply, Request
from inbox.store import Store
from settings.i18n import _


class AlreadyAnswered(Refused):
    pass


def answer(store: Store, question_id: int, reply: Reply, by: Author, outcome: Outcome = "answered") -> None:
    """Store the answer. A call that waits gets it now; after a soft timeout, the resume does."""
    if outcome == "answered" and reply.is_empty:
        raise Refused(_("The reply is empty."))
    check_sendable(reply)
    with store.write(wake_callers=True):
        if not questions.get(store, question_id).status.is_open:
            raise AlreadyAnswered(_("Question {id} has already been answered.").format(id=question_id))
        if reply.ticked or reply.choices:
            _check_ticks(questions.request_of(store, question_id), reply, by)
        store.update(
            "questions",
            question_id,
            state="answered",
            outcome=outcome,
            reply=reply.sealed().dump(),
            answered_by=by,
            answered_at=time.time(),
            seen=by not in MACHINES,
            indexed=False,
        )
        if by in ("window", "page") and outcome != "dismissed":  # their reply was the draft
            drafts.put(store, question_id, Reply())
    delete_originals(reply)


def dismiss(store: Store, question_id: int, by: Author) -> None:
    """Close it without an answer. The draft stays, in history and for the same question's return."""
    answer(store, question_id, Reply(), by, "dismissed")


def close(store: Store, question_id: int) -> None:
    """Give up on handing over an answer that nobody collected. History keeps it."""
    with store.write():
        store.run("UPDATE questions SET state = 'closed' WHERE id = ? AND state = 'answered'", [question_id])


def check_image_count(count: int) -> None:
    if count > MAX_IMAGES:
        raise Refused(_("A reply can hold at most {count} images.").format(count=MAX_IMAGES))


def check_sendable(reply: Reply) -> None:
    """Refuse a reply that is too large, or that has a picture whose marks are not in its pixels yet."""
    check_size(reply)
    for picture in reply.images:
        if not picture.is_drawn:
            message = _("The marks on “{name}” are not finished. Finish them in the window, or remove the image.")
            raise Refused(message.format(name=picture.name))


def check_size(reply: Reply) -> None:
    check_image_count(len(reply.images))
    texts = [reply.text, *(each.text for each in reply.choices), *(each.quote + each.text for each in reply.comments)]
    if sum(len(text.encode(errors="replace")) for text in texts) > MAX_TEXT_BYTES:
        raise Refused(_("A reply can hold at most {count} MB of text.").format(count=MAX_TEXT_BYTES // 1_000_000))


def delete_originals(reply: Reply) -> None:
    """Once a picture is sent, what its redactions hide must be gone."""
    for picture in reply.images:
        if picture.original_path:
            with contextlib.suppress(OSError):
                picture.original_path.unlink()


def _check_ticks(request: Request, reply: Reply, by: Author) -> None:
    groups = [(reply.ticked, len(request.options), True)]
    pairs = zip(reply.choices, request.prompts, strict=False)
    groups += [(choice.ticked, len(prompt.options), prompt.multiple) for choice, prompt in pairs]
    fits = len(reply.choices) <= len(request.prompts) and all(
        all(0 <= index < count for index in ticked) and (multiple or len(ticked) <= 1)
        for ticked, count, multiple in groups
    )
    if by in MACHINES or not fits:
        raise Refused(_("These choices cannot be made for this question."))
