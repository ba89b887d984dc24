"""All routes, behind the guard."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Route

from inbox.desk import Desk
from settings.errors import HandraiseError
from web import assets, errors, openapi
from web.api import OPERATIONS
from web.api.events import Events
from web.completions import Completions
from web.guard import Guard
from web.listening import Wish
from web.mcp_link import HttpLink


class App:
    def __init__(self, desk: Desk, token: str, wish: Wish) -> None:
        self.desk, self.mcp = desk, HttpLink(desk)
        self._events, self._completions = Events(desk), Completions(desk)
        routes = [
            Route("/mcp", self.mcp),
            Route("/mcp/", self.mcp),
            Route("/api/events", self._events.respond),
            *(operation.route(desk.store) for operation in OPERATIONS),
            *self._completions.routes(),
            *openapi.routes(OPERATIONS),
            *assets.routes(),
        ]
        handlers = dict.fromkeys((HandraiseError, HTTPException, Exception), errors.respond)
        application = Starlette(routes=routes, exception_handlers=handlers)
        application.state.token = token
        self.asgi = Guard(application, token, wish)

    async def hang_up(self) -> None:
        """End everything that waits, each with a word on why."""
        self._events.hang_up()
        self._completions.hang_up()
        await self.mcp.hang_up()
