"""All routes, behind the guard."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Route

from connectors.call_waiter import CallWaiter
from settings.errors import HandraiseError
from web import assets, errors, openapi
from web.api import OPERATIONS
from web.api.events import Events
from web.completions import Completions
from web.guard import Guard
from web.listening import ListenOptions
from web.mcp_link import HttpLink


class App:
    def __init__(self, waiter: CallWaiter, token: str, wanted: ListenOptions) -> None:
        self.waiter, self.mcp = waiter, HttpLink(waiter)
        self._events, self._completions = Events(waiter), Completions(waiter)
        routes = [
            Route("/mcp", self.mcp),
            Route("/mcp/", self.mcp),
            Route("/api/events", self._events.respond),
            *(operation.route(waiter.store) for operation in OPERATIONS),
            *self._completions.routes(),
            *openapi.routes(OPERATIONS),
            *assets.routes(),
        ]
        handlers = dict.fromkeys((HandraiseError, HTTPException, Exception), errors.respond)
        application = Starlette(routes=routes, exception_handlers=handlers)
        application.state.token = token
        self.asgi = Guard(application, token, wanted)

    async def shut_down(self) -> None:
        """End everything that waits, each with a word on why."""
        self._events.shut_down()
        self._completions.shut_down()
        await self.mcp.shut_down()
