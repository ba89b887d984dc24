"""The line to our plugin within a client: one JSON object to a line, over standard input and output."""

import asyncio
import itertools
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from clients.facts import NotTaken
from settings.log import log
from settings.surrogates import without_lone_surrogates

Event = dict[str, Any]


class PluginLink:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._results: dict[int, asyncio.Future[Event]] = {}

    def tell(self, order: str, **details: object) -> None:
        sys.stdout.buffer.write(json.dumps({"order": order} | details).encode() + b"\n")
        sys.stdout.buffer.flush()

    async def ask(self, order: str, **details: object) -> None:
        """Have the plugin do something. Raises NotTaken if the client refuses."""
        result = self._results[number := next(self._ids)] = asyncio.get_running_loop().create_future()
        self.tell(order, id=number, **details)
        if refusal := (await result).get("refusal"):
            raise NotTaken(str(refusal)[:200])

    async def listen(self, handle: Callable[[Event], None]) -> None:
        """Pass each event on, until the client has gone."""
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

        def read() -> None:  # on a thread, since Windows has no asynchronous standard input
            with os.fdopen(os.dup(0), "rb") as pipe:
                for line in itertools.chain(pipe, [b""]):
                    loop.call_soon_threadsafe(lines.put_nowait, line)

        threading.Thread(target=read, daemon=True).start()
        while line := await lines.get():
            try:
                event = json.loads(without_lone_surrogates(line.decode(errors="replace")))
                if event["type"] == "result":
                    self._results.pop(event["id"]).set_result(event)
                else:
                    handle(event)
            except Exception:  # noqa: BLE001 - a client may change its events, and must then go on as without us
                log.exception("an event from the client could not be used")
