"""What is answered without the token."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter
from starlette.requests import Request

from inbox import web_registry
from settings.i18n import _
from settings.product import VERSION
from web.api.parameters import OpenStore
from web.errors import Failure

api = APIRouter()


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


@api.get("/health")
async def health(store: OpenStore) -> Health:
    """Whether the server is up and can read the inbox. Needs no token."""
    store.processes.all()
    return Health("ok", VERSION)


@api.post("/api/sign-in", max_body_size=1_000)
async def sign_in(store: OpenStore, request: Request, body: Ticket) -> Token:
    """Exchange the ticket of a single-use link for the token."""
    if _is_another_user(request) or not web_registry.redeem(store, body.ticket):
        raise Failure(403, "bad_ticket", _("This link has been used, or has expired."))
    return Token(request.app.state.token)


def _is_another_user(request: Request) -> bool:
    """Whether another user owns the connection: any can read a ticket on the browser's command line. Linux only."""
    if sys.platform != "linux" or not request.client:
        return False
    ports = f":{request.client.port:04X}", f":{request.scope['server'][1]:04X}"
    tables = filter(Path.exists, (Path("/proc/net/tcp"), Path("/proc/net/tcp6")))
    sockets = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    owners = {int(fields[7]) for fields in sockets if (fields[1][-5:], fields[2][-5:]) == ports}
    return bool(owners - {0, os.getuid()})  # root relays for WSL and containers, and can read the token anyway
