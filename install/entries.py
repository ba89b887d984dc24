"""The server's entry in a client's configuration."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clients.facts import CODEX_SOCKET, SERVER, WAKES, Edition
from install.editing import tree
from install.editing.parts import Member
from settings.errors import HandraiseError
from settings.i18n import _

SOFT_TIMEOUT = "HANDRAISE_SOFT_TIMEOUT"
HOME = "HANDRAISE_HOME"
_RIVAL = re.compile(r"interactive[-_ ]?feedback|feedback[-_ ]enhanced", re.IGNORECASE)


@dataclass(frozen=True)
class Stdio:
    command: tuple[str, ...]
    codex_socket: str = ""
    is_woken: bool = False


@dataclass(frozen=True)
class Http:
    url: str
    token: str


def moved_home(client: Edition, old: Any) -> str:
    """HANDRAISE_HOME as it is set now, else as the entry has it. An editor started from the desktop lacks it."""
    if given := os.environ.get(HOME):
        return str(Path(given).expanduser().absolute())
    return str(environment_of(client, old).get(HOME, ""))


def build(client: Edition, server: Stdio | Http, old: Any = None) -> dict[str, Any]:
    """Our keys, and whatever else the person has added to the old entry."""
    own = {"type", "command", "args", client.url_key, client.headers_key, *client.stdio, *(client.http or ())}
    own.add(client.environment_key)
    kept = {name: value for name, value in old.items() if name not in own} if isinstance(old, dict) else {}
    entry = _stdio(client, server, old) if isinstance(server, Stdio) else _http(client, server)
    entry |= {name: value for name, value in kept.items() if name not in client.always} | dict(client.always)
    if limit := client.limit:
        value = limit.seconds * limit.per_second
        entry = tree.with_value(entry, limit.key, str(value) if limit.key[0] == client.environment_key else value)
    return entry


def _stdio(client: Edition, server: Stdio, old: Any) -> dict[str, Any]:
    home = moved_home(client, old)
    for text in (*server.command, home):
        if placeholder := re.search(client.placeholder, text):
            message = _("{client} would take {part} in {path} for a variable. Install Handraise in another folder.")
            raise HandraiseError(message.format(client=client.label, part=placeholder[0], path=text))
    environment = environment_of(client, old) | client.stdio.get(client.environment_key, {})
    if client.limit and client.limit.sets_soft_timeout:
        environment[SOFT_TIMEOUT] = str(client.limit.soft_timeout)
    environment |= {CODEX_SOCKET: server.codex_socket, WAKES: "1" * server.is_woken}
    environment = {name: value for name, value in environment.items() if value or name not in (CODEX_SOCKET, WAKES)}
    if home:
        environment[HOME] = home
    program, *arguments = server.command
    command = (
        {"command": [program, *arguments]} if client.name == "opencode" else {"command": program, "args": arguments}
    )
    return command | dict(client.stdio) | ({client.environment_key: environment} if environment else {})


def _http(client: Edition, server: Http) -> dict[str, Any]:
    if client.http is None:
        message = _("No entry for an HTTP server is known for {client}. Install it without --url.")
        raise HandraiseError(message.format(client=client.label))
    return {**client.http, client.url_key: server.url, client.headers_key: {"Authorization": f"Bearer {server.token}"}}


def snippet(client: Edition, server: Stdio | Http) -> str:
    """A file that holds only our entry."""
    member = Member(Path(client.user.config[-1]), (client.table, SERVER), build(client, server))
    return member.add("", {}).rstrip()


def command_of(entry: Any) -> list[str]:
    command, arguments = tree.get(entry, ("command",)), tree.get(entry, ("args",))
    words = command if isinstance(command, list) else [command] if command else []
    return [str(word) for word in (*words, *(arguments if words and isinstance(arguments, list) else ()))]


def environment_of(client: Edition, entry: Any) -> dict[str, Any]:
    environment = tree.get(entry, (client.environment_key,))
    return dict(environment) if isinstance(environment, dict) else {}


def rivals(servers: dict[str, Any]) -> list[str]:
    """The other entries that look as if they offer `interactive_feedback` too. None of them is started to find out."""

    def is_rival(name: str, entry: Any) -> bool:
        command = command_of(entry)
        approved = [tree.get(entry, (key,)) for key in ("autoApprove", "alwaysAllow")]
        is_us = bool(command) and re.split(r"[\\/]", command[-1])[-1] in (SERVER, f"{SERVER}.exe")
        return is_us or bool(_RIVAL.search(repr([name, command, approved])))

    return [name for name, entry in servers.items() if name != SERVER and not is_off(entry) and is_rival(name, entry)]


def is_off(entry: Any) -> bool:
    return tree.get(entry, ("disabled",)) is True or tree.get(entry, ("enabled",)) is False
