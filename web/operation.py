"""An operation of the page's API. Its function's signature gives the checks on a request and its OpenAPI entry.

A parameter named `store` or `request` is supplied, `body` is the request's body, and any other is in the address.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import Field, TypeAdapter, create_model
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from inbox.store import Store
from web.errors import MAX_BODY_BYTES, parse, read_body

Id = Annotated[int, Field(ge=0, le=2**62)]  # SQLite holds no larger number
Function = TypeVar("Function", bound=Callable[..., Any])


class Operation:
    def __init__(self, method: str, path: str, function: Callable[..., Any], limit: int) -> None:
        self.method, self.path, self.function, self._limit = method, path, function, limit
        hints = get_type_hints(function, include_extras=True)
        self._signature = inspect.signature(function).parameters
        fields: dict[str, Any] = {
            name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in self._signature.items()
            if name not in ("store", "request", "body")
        }
        self.parameters: TypeAdapter[Any] = TypeAdapter(create_model(function.__name__, **fields))
        self.takes_bytes, self.gives_bytes = hints.get("body") is bytes, hints["return"] is Response
        self.body = TypeAdapter(hints["body"]) if "body" in hints and not self.takes_bytes else None
        self.result = None if hints["return"] in (Response, type(None)) else TypeAdapter(hints["return"])

    def route(self, store: Store) -> Route:
        async def respond(request: Request) -> Response:
            arguments = dict(parse(self.parameters, {**request.query_params, **request.path_params}))
            if "body" in self._signature:
                body = await read_body(request, self._limit)
                arguments["body"] = parse(self.body, body) if self.body else body
            supplied = {
                name: value for name, value in (("store", store), ("request", request)) if name in self._signature
            }
            result = self.function(**arguments, **supplied)
            result = await result if inspect.isawaitable(result) else result
            if self.result:
                return Response(self.result.dump_json(result), media_type="application/json")
            return result or Response(status_code=204)

        return Route(self.path, respond, methods=[self.method])


class Operations(list[Operation]):
    def at(self, method: str, path: str, *, limit: int = MAX_BODY_BYTES) -> Callable[[Function], Function]:
        def declare(function: Function) -> Function:
            self.append(Operation(method, path, function, limit))
            return function

        return declare
