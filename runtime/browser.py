"""Opening the page in the person's browser, where this process can reach one."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable

from settings import environment
from settings.log import log

_WINDOWS_OPENER = ["rundll32.exe", "url.dll,FileProtocolHandler"]
_TERMINAL_BROWSERS = ("lynx", "w3m", "links", "elinks", "www-browser")  # they need a terminal, and run no scripts


def open_link(make_link: Callable[[], str]) -> "subprocess.Popen[bytes] | None":
    """Start the browser, and return the opener's process. With no opener, None, and no link is made."""
    if not (command := _opener()):
        return None
    link = make_link()
    command = [word.replace("%s", link) for word in command] if "%s" in "".join(command) else [*command, link]
    null = subprocess.DEVNULL
    try:
        return subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    except OSError as error:
        log.warning("the browser %s did not start: %s", command[0], error.strerror)
        return None


def _opener() -> list[str] | None:
    candidates = [_words(entry) for entry in os.environ.get("BROWSER", "").split(os.pathsep)]
    if "WSL_DISTRO_NAME" in os.environ and "SSH_CONNECTION" not in os.environ:
        candidates += [["wslview"], _WINDOWS_OPENER]
    if environment.has_display():
        candidates.append({"win32": _WINDOWS_OPENER, "darwin": ["open"]}.get(sys.platform, ["xdg-open"]))
    usable = (words for words in candidates if words and shutil.which(words[0]))
    return next((words for words in usable if words[0].rpartition("/")[2] not in _TERMINAL_BROWSERS), None)


def _words(entry: str) -> list[str]:
    """An entry of $BROWSER is a program, whose path may hold spaces, or a command line."""
    try:
        return [entry] if shutil.which(entry) else shlex.split(entry)
    except ValueError:
        return []
