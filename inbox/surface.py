"""Keeps something running that can show a question to the person."""

import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from inbox import browser, doorbell, page, presence, spawn
from inbox.store import Store
from settings import environment, file
from settings.errors import HandraiseError
from settings.log import log
from settings.product import VERSION

QT_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxext6"
)
NO_DISPLAY = "There is no display (DISPLAY and WAYLAND_DISPLAY are not set, or this is an SSH login)."
_ATTEMPTS = 2
_CRASH_LOOP_STARTS, _CRASH_LOOP_SECONDS = 6, 30
_BROWSER_SECONDS = 20  # for a page to connect after the browser was told to open it
_TRUSTED_SECONDS = 0.5
_OPEN_THE_PAGE = (
    "No web page is open, so the user cannot see this question yet. Tell them in your chat to run `handraise open` "
    "on the machine that runs Handraise, which prints a link, or `handraise pending` and `handraise reply`."
)
_USE_THE_TERMINAL = "Tell the user in your chat to run `handraise pending` and `handraise reply` in a terminal."


class NoSurface(HandraiseError):
    pass


def planned() -> Literal["desktop", "web", "none"]:
    wanted = file.current().window.surface
    if wanted != "web" and environment.has_display():
        return "desktop"
    return "none" if wanted == "desktop" else "web"


def may_fall_back() -> bool:
    """Whether the page stands in for a window that fails."""
    return file.current().window.surface != "desktop"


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


def _start_web_server() -> None:
    try:
        # This client's timeout would be wrong for the others, which come over HTTP.
        spawn.start("serve", "--detached", "--on-demand", without="HANDRAISE_SOFT_TIMEOUT")
    except spawn.StartFailed as failure:
        log.error("the web server did not start: %s", failure)
        raise NoSurface(f"The web server did not start: {str(failure).splitlines()[-1]}") from failure


class _Keeper:
    """Starts one background process when it is missing: on a thread, which rings `port` when it is done."""

    def __init__(self, name: str, launch: Callable[[], None], port: int) -> None:
        self._name, self._launch, self._port = name, launch, port
        self._starting = False
        self._failure, self._failed_at = "", 0.0
        self._starts: deque[float] = deque(maxlen=_CRASH_LOOP_STARTS)

    def revive(self, since: float) -> str:
        """Returns "" while there is hope, and else the cause. Each call, known by `since`, gets a fresh attempt."""
        if self._starting:
            return ""
        if self._failure and self._failed_at >= since:
            return self._failure
        if len(self._starts) == _CRASH_LOOP_STARTS and time.time() - self._starts[0] < _CRASH_LOOP_SECONDS:
            return self._failure or f"The {self._name} keeps ending. `handraise logs` may tell why."
        self.start()
        return ""

    def start(self) -> None:
        def run() -> None:
            try:
                self._launch()
            except NoSurface as failure:
                self._failure, self._failed_at = str(failure), time.time()
            self._starting = False
            doorbell.ring([self._port])

        self._starting, self._failure = True, ""
        self._starts.append(time.time())
        threading.Thread(target=run, daemon=True).start()


class Surface:
    """One process's view of the window and the page."""

    def __init__(self, store: Store, port: int) -> None:
        self._store = store
        self._window = _Keeper("window", start_window, port)
        self._web = _Keeper("web server", _start_web_server, port)
        self._opener: subprocess.Popen[bytes] | None = None
        self._shown_at = self._page_seen_at = 0.0

    def prewarm(self) -> None:
        if file.current().window.prewarm and planned() == "desktop" and not self._window_is_current():
            self._window.start()

    def check(self, since: float, *, first_call: bool) -> str:
        """Called while a question waits for the person, `since` a time; never blocks.

        Returns "" to keep waiting, or a cause with which a first call returns `[waiting]` at once.
        """
        if max(since, time.time() - _TRUSTED_SECONDS) < self._shown_at:  # one ring wakes every waiting call
            return ""
        match planned():
            case "none":
                raise NoSurface(NO_DISPLAY)
            case "web":
                cause = "" if file.current().window.surface == "web" else NO_DISPLAY
            case "desktop" if presence.running(self._store, "window"):
                self._shown_at = time.time()
                return ""
            case "desktop":
                if not (cause := self._window.revive(since)):
                    return ""
                if not may_fall_back():
                    raise NoSurface(cause)
        advice = self._check_page(since, first_call)
        return f"{cause}\n{advice}".strip() if advice and first_call else ""

    def _check_page(self, since: float, first_call: bool) -> str:
        if not (running := page.server(self._store)):
            failure = self._web.revive(since)
            return failure and f"{failure}\n{_USE_THE_TERMINAL}"
        if running.pages:
            self._shown_at = self._page_seen_at = time.time()
        # A page that this call has seen is only reloading, or the person closed it on purpose.
        if not first_call or self._page_seen_at >= since or self._browser_is_coming(running, since):
            return ""
        return _OPEN_THE_PAGE

    def _browser_is_coming(self, running: page.Server, since: float) -> bool:
        """Opens it, unless some process has just done so: ten questions must not open ten tabs."""
        with self._store.write(sync=False):
            opened_at = self._store.recall("browser_opened_at", 0)
            if opened_at + _BROWSER_SECONDS > since:
                has_failed = self._opener is not None and self._opener.poll()
                return not has_failed and bool(time.time() < opened_at + _BROWSER_SECONDS)
            self._opener = browser.open_page(self._store, running)
            if self._opener:
                self._store.remember("browser_opened_at", time.time())
        return self._opener is not None

    def _window_is_current(self) -> bool:
        rows = self._store.rows("SELECT id, version FROM processes WHERE role = 'window'")
        return any(presence.is_alive(row["id"]) and not presence.is_newer(VERSION, row["version"]) for row in rows)
