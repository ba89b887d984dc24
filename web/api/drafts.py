"""Drafts, which the page shares with the window, and their images."""

import asyncio
from dataclasses import dataclass, replace

from starlette.responses import FileResponse, Response

from content.picture import Picture, discard, image_path, mime_type
from inbox import answers, drafts, history, questions, quick_replies
from inbox.models import Reply
from inbox.store import Store
from settings.i18n import _
from web.errors import Failure
from web.operation import Id, Operations

api = Operations()
MAX_UPLOAD_BYTES = 64_000_000


@dataclass
class Edit:
    target: Id | str
    draft: Reply
    base: Reply


def as_sent(store: Store, reply: Reply) -> Reply:
    return replace(reply, appended=quick_replies.appended_lines(store))


@api.at("PUT", "/api/draft")
def save_draft(store: Store, body: Edit) -> Reply:
    """Save the draft for a question's id or a project's path. If the stored one is no longer `base`, both are kept."""
    answers.check_size(draft := body.draft)
    with store.write(sync=False):
        if isinstance(body.target, int):
            questions.get(store, body.target)
        stored = drafts.load(store, body.target)
        if stored not in (body.base, draft):
            is_same_text = stored.text == body.base.text or stored.text in draft.text
            draft = drafts.merged(replace(stored, text="") if is_same_text else stored, draft)
        drafts.save(store, body.target, draft)
    for picture in set(stored.images) - set(draft.images):
        _discard_if_unsent(store, picture, draft)
    return draft


def _discard_if_unsent(store: Store, picture: Picture, draft: Reply) -> None:

    is_edited = any(picture.original == each.original for each in draft.images)
    if not is_edited and not history.holds(store, picture):
        discard(picture)


@api.at("POST", "/api/images", limit=MAX_UPLOAD_BYTES)
async def upload_image(body: bytes, name: str) -> Picture:
    """Prepare an image for sending. Put the result into a draft's `images`."""
    from content import images

    return await asyncio.to_thread(images.attach, body, name[:200])


@api.at("GET", "/api/images/{name}")
def read_image(name: str) -> Response:
    """One of the `files` of an attached image."""
    if not (name.isprintable() and len(name) < 100 and (path := image_path(name)).is_file()):
        raise Failure(404, "not_found", _("This image no longer exists."))
    return FileResponse(path, media_type=mime_type(path))
