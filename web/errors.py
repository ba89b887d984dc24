"""Every failure has one shape, OpenAI's, so that `/v1` needs none of its own."""

from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from connectors.call_waiter import AgentGone
from inbox.question_state import AlreadyAnswered
from inbox.store import StoreError
from settings.errors import HandraiseError
from settings.i18n import _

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
        if isinstance(error, RequestValidationError):
            first = error.errors()[0]
            place = "" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:]))
            return cls(400, "invalid", f"{place or 'body'}: {first['msg']}", place or None)
        if isinstance(error, HTTPException) and error.status_code == 400:
            return cls(400, "invalid", "body: it is not JSON")
        if isinstance(error, HTTPException) and error.status_code == 413:
            return cls(413, "too_large", _("The request is too large."))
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
