"""Really starting a registered server, as its client would."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from clients.facts import SERVER
from install.editing import tree
from settings.errors import HandraiseError
from settings.i18n import _
from settings.product import NO_CONSOLE, VERSION

_SECONDS = 30
_HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "handraise doctor", "version": VERSION},
    },
}
# About what the most sparing clients pass on.
_PASSED = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "TMPDIR", "LANG")


def over_stdio(command: Sequence[str], environment: Mapping[str, str]) -> str:
    """The server's version."""
    path = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath  # Windows' editors get the whole PATH
    sparse = {name: os.environ[name] for name in _PASSED if name in os.environ} | {"PATH": path}
    with tempfile.TemporaryFile() as errors:
        try:
            server = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=sparse | dict(environment),
                cwd=Path.home(),
                creationflags=NO_CONSOLE,
            )
        except (OSError, ValueError) as error:
            raise HandraiseError(f"{command[0]}: {getattr(error, 'strerror', error)}") from error
        if version := _version_in(_first_line(server)):
            return version
        errors.seek(0)
        last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise HandraiseError(last_words[-300:] or _("It did not answer as Handraise does."))


def _first_line(server: "subprocess.Popen[bytes]") -> list[str]:
    assert server.stdin and server.stdout
    lines, output = list[str](), server.stdout
    reader = threading.Thread(target=lambda: lines.append(output.readline().decode(errors="replace")), daemon=True)
    reader.start()
    with contextlib.suppress(OSError), server.stdin:  # it may have ended already
        server.stdin.write(json.dumps(_HELLO).encode() + b"\n")
        server.stdin.flush()
        reader.join(_SECONDS)
    with contextlib.suppress(subprocess.TimeoutExpired):
        server.wait(2)
    server.kill()
    server.wait()
    if not reader.is_alive():
        output.close()
    return lines


def over_http(url: str, headers: Mapping[str, str]) -> str:
    """The server's version."""
    import httpx

    headers = {**headers, "Accept": "application/json, text/event-stream"}
    try:
        with httpx.Client(headers=headers, timeout=_SECONDS, trust_env=False) as client:  # no proxy may see the token
            response = client.post(url, json=_HELLO)
            if session := response.headers.get("Mcp-Session-Id"):
                client.delete(url, headers={"Mcp-Session-Id": session})
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise HandraiseError(f"{url}: {type(error).__name__}") from error
    if version := _version_in(line.removeprefix("data:") for line in response.text.splitlines()):
        return version
    raise HandraiseError(f"{url}: {response.status_code} {response.reason_phrase}")


def _version_in(lines: Iterable[str]) -> str:
    for line in lines:
        with contextlib.suppress(ValueError):
            server: Any = tree.get(json.loads(line), ("result", "serverInfo"))
            if tree.get(server, ("name",)) == SERVER:
                return str(server.get("version"))
    return ""
