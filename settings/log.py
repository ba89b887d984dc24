"""One rotating log for all processes. It never holds the text of a message or an answer."""

import contextlib
import logging
import os
import re
import traceback
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from settings import paths

MAX_BYTES = 1_000_000
LEVELS = ("debug", "info", "warning", "error")
_LINE = re.compile(r"(\S+ \S+) ([A-Z]+) (\S+) (.*)")

log = logging.getLogger("handraise")


class Entry(NamedTuple):
    time: str
    level: str
    process: str
    text: str


class _SharedFile(logging.Handler):
    """Opens the file for each line: Windows cannot rotate a file that another process holds open."""

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # a full disk must not fail the call that is being logged
            path = paths.log_file()
            with path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(" | ".join(self.format(record).splitlines()) + "\n")
                full = file.tell() > MAX_BYTES
            if full:
                path.replace(path.with_suffix(".log.1"))


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """The type and the frames only: an exception's own text can quote a message."""
        frames = (f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(ei[2]))
        return f"{ei[0].__name__} at {' > '.join(frames)}"


def start(role: str) -> None:
    handler = _SharedFile()
    handler.setFormatter(_Formatter(f"%(asctime)s %(levelname)s {role}[%(process)d] %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.handlers[:] = [handler]
    log.propagate = False
    debug = os.environ.get("MCP_DEBUG", "").lower() not in ("", "0", "false", "no", "off")
    log.setLevel(logging.DEBUG if debug else logging.INFO)


def stored_lines() -> list[str]:
    """The log's lines, oldest first."""
    files = (paths.log_file().with_suffix(".log.1"), paths.log_file())
    return [line for file in files if file.exists() for line in file.read_text("utf-8", "replace").splitlines()]


def matching(lines: Iterable[str], level: str = "debug", search: str = "") -> Iterator[Entry]:
    shown = LEVELS[LEVELS.index(level) :]
    for line in lines:
        if (match := _LINE.match(line)) and match[2].lower() in shown and search.casefold() in line.casefold():
            yield Entry(match[1], match[2].lower(), match[3], match[4])
