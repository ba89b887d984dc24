"""Drafts, which the page shares with the window, and their images."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field
from starlette.responses import FileResponse, Response

from content.picture import Picture, image_path, mime_type
from inbox import answers, drafts
from inbox.models import Reply
from settings.i18n import _
from web.api.parameters import Id, OpenStore
from web.errors import Failure

api = APIRouter()
MAX_UPLOAD_BYTES = 64_000_000


@dataclass
class Edit:
    target: Id | str
    draft: Reply
    base: Reply
    writer: Annotated[str, Field(max_length=100)] = ""
    sequence: Id = 0


@api.put("/api/draft")
async def save_draft(store: OpenStore, body: Edit) -> Reply:
    """Apply the change from `base` to `draft` for a question's id or a project's path, and get the stored draft.

    To repeat a save safely, give a random `writer` for each `base`, and a `sequence` that grows with each edit.
    """
    answers.check_size(body.draft)
    return drafts.save(store, body.target, body.draft, body.base, body.writer, body.sequence)


@api.post("/api/images", max_body_size=MAX_UPLOAD_BYTES)
async def upload_image(body: Annotated[bytes, Body(media_type="application/octet-stream")], name: str) -> Picture:
    """Prepare an image for sending. Put the result into a draft's `images`."""
    from content import images

    return await asyncio.to_thread(images.attach, body, name[:200])


@api.get("/api/images/{name}", response_class=FileResponse)
async def read_image(name: str) -> Response:
    """One of the `files` of an attached image."""
    if not (name.isprintable() and len(name) < 100 and (path := image_path(name)).is_file()):
        raise Failure(404, "not_found", _("This image no longer exists."))
    return FileResponse(path, media_type=mime_type(path))
