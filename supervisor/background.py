"""Running supervision's work beside something else: on a thread of its own, or for as long as it is wanted."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar

from inbox.live import LiveInbox

T = TypeVar("T")
POLL_SECONDS = 5  # nothing rings when a process dies, a wait runs out or the settings file is edited


def run_blocking(work: Callable[[LiveInbox], Coroutine[Any, Any, T]]) -> T:
    """Run work on an event loop and an inbox of its own. For a thread of a process that has neither."""

    async def run() -> T:
        inbox = LiveInbox.join("checks")
        try:
            return await work(inbox)
        finally:
            await inbox.close()

    return asyncio.run(run())


@contextlib.asynccontextmanager
async def alongside(work: Coroutine[Any, Any, T]) -> AsyncIterator["asyncio.Task[T]"]:
    """Run `work` during the block. It has ended, with its processes, after it."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


async def run_while(
    inbox: LiveInbox, is_wanted: Callable[[], bool], work: Coroutine[Any, Any, T], poll_seconds: float = POLL_SECONDS
) -> T | None:
    """Return the result of `work`, or None if it was no longer wanted before it had one."""
    async with alongside(work) as task, alongside(inbox.until(lambda: not is_wanted(), poll_seconds)) as unwanted:
        await asyncio.wait([task, unwanted], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else None
