"""JSON-RPC with the daemon in which Codex runs its terminals' threads, over a WebSocket on a Unix socket."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import WebSocketException

from clients.facts import NotTaken
from settings.product import VERSION
from settings.surrogates import without_lone_surrogates

Message = dict[str, Any]
_ANSWER_SECONDS = 30


class Daemon:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection, self._ids = connection, itertools.count(1)
        self._results: dict[int, asyncio.Future[Message]] = {}
        self.messages = asyncio.Queue[Message | None]()  # its requests and notifications; None once it has gone

    async def send(self, message: Message) -> None:
        try:
            await self._connection.send(json.dumps(message))
        except WebSocketException as error:
            raise NotTaken("the daemon has gone") from error

    async def call(self, method: str, **params: object) -> Message:
        """Raises NotTaken for an error."""
        result = self._results[number := next(self._ids)] = asyncio.get_running_loop().create_future()
        try:
            await self.send({"id": number, "method": method, "params": params})
            response = await asyncio.wait_for(result, _ANSWER_SECONDS)
        except TimeoutError:
            raise NotTaken(f"{method} got no answer") from None
        finally:
            del self._results[number]
        if "error" in response:
            raise NotTaken(f"{method}: {response['error'].get('message', '')[:200]}")
        return dict(response["result"])

    async def read(self) -> None:
        with contextlib.suppress(WebSocketException, ValueError):
            async for text in self._connection:
                message = json.loads(without_lone_surrogates(str(text)))
                if "method" in message:
                    self.messages.put_nowait(message)
                elif (result := self._results.get(message.get("id"))) and not result.done():
                    result.set_result(message)
        self.messages.put_nowait(None)


@contextlib.asynccontextmanager
async def connect(socket: Path) -> AsyncIterator[Daemon]:
    """Raises NotTaken if no daemon answers there."""
    try:
        connection = await unix_connect(str(socket.resolve()), max_size=None, compression=None, ping_interval=None)
    except (OSError, WebSocketException, NotImplementedError, AttributeError) as error:  # the last two on Windows
        raise NotTaken(f"no daemon: {error}") from error
    async with connection:
        reading = asyncio.create_task((daemon := Daemon(connection)).read())
        try:
            introduction = {"name": "handraise", "version": VERSION}
            await daemon.call("initialize", clientInfo=introduction, capabilities={"experimentalApi": True})
            await daemon.send({"method": "initialized"})
            yield daemon
        finally:
            reading.cancel()
