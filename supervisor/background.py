"""Supervision runs on threads of its own, so that it is the same beside Qt, a web server or an MCP server."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar

from inbox.store import Store
from settings.log import log

T = TypeVar("T")
POLL_SECONDS = 0.2


def start(work: Callable[[Store], Coroutine[Any, Any, None]]) -> None:
    def run() -> None:
        try:
            with Store() as store:
                asyncio.run(work(store))
        except Exception:  # noqa: BLE001 - a thread's boundary
            log.exception("supervision failed")

    threading.Thread(target=run, name="supervision", daemon=True).start()


@contextlib.asynccontextmanager
async def alongside(work: Coroutine[Any, Any, T]) -> AsyncIterator["asyncio.Task[T]"]:
    """`work` runs during the block, and has ended, with its processes, after it."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


async def run_while(is_wanted: Callable[[], bool], work: Coroutine[Any, Any, T]) -> T | None:
    """The result of `work`, or None if it was no longer wanted before it had one."""
    async with alongside(work) as task:
        while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
            if not is_wanted():
                return None
        return task.result()
