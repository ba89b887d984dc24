"""Every failure has one shape, OpenAI's, so that `/v1` needs none of its own."""

from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse

from connectors.call_waiter import AgentGone
from inbox.answers import AlreadyAnswered
from inbox.store import StoreError
from settings.errors import HandraiseError
from settings.i18n import _

T = TypeVar("T")
MAX_BODY_BYTES = 16_000_000  # JSON can spell the longest allowed text in six times its size
_KNOWN = (
    (AlreadyAnswered, 409, "already_answered"),
    (AgentGone, 502, "agent_gone"),
    (StoreError, 503, "store_unusable"),
    (HandraiseError, 400, "refused"),
)


class Failure(HandraiseError):
    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, Failure):
            return error
        if isinstance(error, HTTPException):
            return cls(error.status_code, error.detail.lower().replace(" ", "_"), error.detail)
        for kind, status, code in _KNOWN:
            if isinstance(error, kind):
                return cls(status, code, str(error))
        return cls(500, "internal", _("An internal error. `handraise logs` has the details."))

    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    def response(self) -> JSONResponse:
        # OpenAI's clients would repeat the request by themselves, and the agent would get it twice.
        headers = {"x-should-retry": "false"} | ({"www-authenticate": "Bearer"} if self.status == 401 else {})
        return JSONResponse(self.body(), self.status, headers)


async def respond(request: Request, error: Exception) -> JSONResponse:
    return Failure.of(error).response()


async def read_body(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    too_large = Failure(413, "too_large", _("The request is over {size} MB.").format(size=f"{limit / 1e6:g}"))
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Failure(400, "incomplete", "The request broke off.") from None
    return bytes(body)


def parse(shape: TypeAdapter[T], given: bytes | dict[str, str]) -> T:
    """A JSON body, or the parameters in an address."""
    try:
        return shape.validate_json(given) if isinstance(given, bytes) else shape.validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise Failure(400, "invalid", f"{place or 'body'}: {first['msg']}", place or None) from None
