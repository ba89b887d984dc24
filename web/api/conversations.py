"""A conversation: its thread, and renaming, snoozing and archiving it."""

from dataclasses import dataclass

from fastapi import APIRouter

from inbox import conversations, threads, views
from web.api.parameters import Id, OpenStore

api = APIRouter(prefix="/api")


@dataclass
class Name:
    name: str


@dataclass
class Snooze:
    until: float | None


@dataclass
class Archive:
    is_archived: bool


@api.get("/conversations/{conversation}/thread")
async def read_thread(
    store: OpenStore, conversation: str, before: Id | None = None, count: Id = threads.STEP
) -> threads.Thread:
    """The conversation's last exchanges, or those before a question, in short."""
    return threads.before(store, conversation, before, count)


@api.put("/conversations/{conversation}/name", status_code=204)
async def rename(store: OpenStore, conversation: str, body: Name) -> None:
    """Give it a title. An empty one brings back the automatic title."""
    conversations.rename(store, conversation, body.name)


@api.put("/conversations/{conversation}/snooze", status_code=204)
async def snooze(store: OpenStore, conversation: str, body: Snooze) -> None:
    """Keep it from asking for attention until a Unix time. Null ends the snooze."""
    conversations.snooze(store, conversation, body.until)


@api.put("/conversations/{conversation}/archive", status_code=204)
async def archive(store: OpenStore, conversation: str, body: Archive) -> None:
    """Take it off the list until it asks again, or put it back."""
    conversations.archive(store, conversation, body.is_archived)


@api.get("/snooze-times")
async def read_snooze_times() -> dict[str, float]:
    """The usual ends of a snooze, by their labels."""
    return views.snooze_times()
