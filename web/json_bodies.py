"""Makes each request's body readable as JSON, whatever type its sender declared and even with half an emoji."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from settings.surrogates import without_lone_surrogates

MAX_BODY_BYTES = 16_000_000  # JSON can spell the longest allowed text in six times its size


class JsonBodies:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_whole() -> Message:
            """Read the body in one piece, so that no escape is cut in two. The route refuses a large one."""
            message, body = await receive(), bytearray()
            while message.get("more_body") and len(body) <= MAX_BODY_BYTES:
                body += message["body"]
                message = await receive()
            text = (body + message.get("body", b"")).decode(errors="surrogateescape")
            return {**message, "body": without_lone_surrogates(text).encode(errors="surrogateescape")}

        is_json = scope["path"] != "/api/images"
        # A type guards against other sites' forms, and the token already does that. `curl -d` declares none.
        MutableHeaders(scope=scope)["content-type"] = "application/json" if is_json else "application/octet-stream"
        await self._app(scope, receive_whole if is_json else receive, send)
