"""Keeps something running that can show a question to the person."""

import re
import sys
import threading
import time
from collections import deque
from typing import Literal

from inbox import doorbell, presence, spawn
from inbox.store import Store
from settings import environment, file
from settings.errors import HandraiseError
from settings.log import log
from settings.product import VERSION

QT_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 "
    "libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
NO_DISPLAY = "There is no display (DISPLAY and WAYLAND_DISPLAY are not set, or this is an SSH login)."
_ATTEMPTS = 2
_CRASH_LOOP_STARTS, _CRASH_LOOP_SECONDS = 6, 30


class NoSurface(HandraiseError):
    pass


def planned() -> Literal["desktop", "none"]:
    return "desktop" if environment.has_display() else "none"


def start_window() -> None:
    """Blocks until the window process is up. Raises NoSurface with the cause and the mend."""
    if not environment.has_display():
        raise NoSurface(NO_DISPLAY)
    output = ""
    for _attempt in range(_ATTEMPTS):
        try:
            return spawn.start("window")
        except spawn.StartFailed as failure:
            output = str(failure)
            log.error("the window did not start: %s", output)
    raise NoSurface(explain_window_failure(output))


def explain_window_failure(output: str) -> str:
    if "could not connect to display" in output:
        return "The window could not connect to the display. Check DISPLAY and XAUTHORITY."
    if sys.platform == "linux" and (library := re.search(r"lib[\w+-]+\.so[.\d]*|xcb-cursor0|platform plugin", output)):
        return f"Qt lacks a system library ({library[0]}). On Debian or Ubuntu: sudo apt install {QT_PACKAGES}"
    return f"The window did not start: {output.splitlines()[-1]}"


class Surface:
    """One caller's view. Starting happens on a thread, which rings `port` when it is done."""

    def __init__(self, store: Store, port: int) -> None:
        self._store, self._port = store, port
        self._starting = False
        self._failure, self._failed_at = "", 0.0
        self._starts: deque[float] = deque(maxlen=_CRASH_LOOP_STARTS)

    def prewarm(self) -> None:
        if file.current().window.prewarm and planned() == "desktop" and not self._window_is_current():
            self._start()

    def check(self, since: float, *, first_call: bool) -> str:
        """Called while a question waits for the person, `since` a time; never blocks.

        Returns "" to keep waiting, or a cause with which a first call returns `[waiting]` at once.
        """
        if planned() == "none":
            raise NoSurface(NO_DISPLAY)
        if self._failure and self._failed_at >= since:
            raise NoSurface(self._failure)
        if not (self._starting or presence.running(self._store, "window")):
            if len(self._starts) == _CRASH_LOOP_STARTS and time.time() - self._starts[0] < _CRASH_LOOP_SECONDS:
                raise NoSurface("The window keeps ending. `handraise logs` may tell why.")
            self._start()
        return ""

    def _window_is_current(self) -> bool:
        rows = self._store.rows("SELECT id, version FROM processes WHERE role = 'window'")
        return any(presence.is_alive(row["id"]) and not presence.is_newer(VERSION, row["version"]) for row in rows)

    def _start(self) -> None:
        def run() -> None:
            try:
                start_window()
            except NoSurface as failure:
                self._failure, self._failed_at = str(failure), time.time()
            self._starting = False
            doorbell.ring([self._port])

        self._starting, self._failure = True, ""
        self._starts.append(time.time())
        threading.Thread(target=run, daemon=True).start()
