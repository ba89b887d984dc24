"""The life of `handraise serve`: start, stay idle between events, and end when told to or no longer needed."""

import asyncio
import contextlib
import logging
import os
import socket
import time
from collections.abc import Callable
from types import FrameType

import uvicorn

from inbox import page, presence
from inbox.desk import Desk
from inbox.store import Store, StoreError
from settings import log as logs
from settings import token
from settings.log import log
from web import listening
from web.app import App

UNNEEDED_SECONDS = 600
_CHORES_SECONDS = 30


class _Server(uvicorn.Server):
    """Waits for events, where uvicorn would wake ten times a second."""

    def __init__(self, app: App, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app.asgi,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._app, self._on_ready, self._loop = app, on_ready, asyncio.get_running_loop()
        self._signalled = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._signalled = True
        self._loop.call_soon_threadsafe(self._app.desk.datagram_received, b"", None)  # as a ring would

    async def main_loop(self) -> None:
        self._on_ready()
        desk, needed_at, chores_at = self._app.desk, time.monotonic(), time.monotonic()
        while not self._signalled and time.monotonic() - needed_at < UNNEEDED_SECONDS + _CHORES_SECONDS:
            ring = desk.next_ring()
            with contextlib.suppress(StoreError):  # a lock or a full disk may pass
                if desk.presence.asked_to_stop():
                    break
                if time.monotonic() >= chores_at:
                    chores_at = time.monotonic() + _CHORES_SECONDS
                    self._app.mcp.sessions.forget_silent()
                    needed_at = time.monotonic() if _is_needed(desk.store) else needed_at
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(ring.wait(), _CHORES_SECONDS)
        await self._app.hang_up()
        self.should_exit = True


def _is_needed(store: Store) -> bool:
    running = page.server(store)
    if running and (running.pages or not running.on_demand):
        return True
    return presence.running(store, "server") or bool(
        store.value("SELECT 1 FROM agents WHERE process = ?", [running and running.process])
    )


def run(wish: listening.Wish, report: Callable[[Store, page.Server], None]) -> None:
    """Serve until the end. `report` is called once requests are being answered."""
    logs.start("web")
    for name in ("uvicorn.error", "asyncio"):
        logging.getLogger(name).handlers[:] = log.handlers
    secret = token.current()
    if wish.on_demand:  # that limit belongs to the client whose server started us
        os.environ.pop("HANDRAISE_SOFT_TIMEOUT", None)

    async def serve(listener: socket.socket, own: presence.Presence, running: page.Server) -> None:
        app = App(Desk(store, own), secret, wish)
        log.info("serving at %s", running.url)
        try:
            async with app.mcp.manager.run():
                await _Server(app, lambda: report(store, running)).serve([listener])
        finally:
            log.info("the web server ends")
            await app.desk.close()

    with Store(patience=2) as store:
        asyncio.run(serve(*listening.take_place(store, wish, secret)))
