"""What is answered without the token."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request

from inbox import web_registry
from inbox.store import Store
from settings.i18n import _
from settings.product import VERSION
from web.errors import Failure
from web.operation import Operations

api = Operations()


@dataclass
class Health:
    status: str
    version: str


@dataclass
class Ticket:
    ticket: str


@dataclass
class Token:
    token: str


@api.at("GET", "/health")
def health(store: Store) -> Health:
    """Whether the server is up and can read the inbox. Needs no token."""
    store.value("SELECT count(*) FROM processes")
    return Health("ok", VERSION)


@api.at("POST", "/api/sign-in", limit=1_000)
def sign_in(store: Store, request: Request, body: Ticket) -> Token:
    """Exchange the ticket of a single-use link for the token."""
    if _is_another_user(request) or not web_registry.redeem(store, body.ticket):
        raise Failure(403, "bad_ticket", _("This link has been used, or has expired."))
    return Token(request.app.state.token)


def _is_another_user(request: Request) -> bool:
    """Any user can read the ticket on the browser's command line, and be quicker. Linux tells who owns a socket."""
    if sys.platform != "linux" or not request.client:
        return False
    ports = f":{request.client.port:04X}", f":{request.scope['server'][1]:04X}"
    tables = filter(Path.exists, (Path("/proc/net/tcp"), Path("/proc/net/tcp6")))
    sockets = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    owners = {int(fields[7]) for fields in sockets if (fields[1][-5:], fields[2][-5:]) == ports}
    return bool(owners - {0, os.getuid()})  # root relays for WSL and containers, and can read the token anyway
