"""The parameters that the API's functions share. Each function is async: the store belongs to the loop's thread."""

from typing import Annotated

from fastapi import Depends, Request
from pydantic import Field

from inbox.live import LiveInbox
from inbox.store import Store


async def _inbox(request: Request) -> LiveInbox:
    inbox: LiveInbox = request.app.state.inbox
    inbox.follow_database()
    return inbox


async def _store(request: Request) -> Store:
    return (await _inbox(request)).store


Inbox = Annotated[LiveInbox, Depends(_inbox)]
OpenStore = Annotated[Store, Depends(_store)]
Id = Annotated[int, Field(ge=0, le=2**62)]  # SQLite holds no larger number
