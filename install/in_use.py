"""Windows lets nobody delete or overwrite a running program or a loaded library, but it lets them be renamed."""

import contextlib
import os
import shutil
import sys
import time
from pathlib import Path

from install import origin
from settings.errors import HandraiseError
from settings.i18n import _

_SET_ASIDE = ".handraise-in-use"
_PATIENCE_SECONDS = 5


class HeldByThisCommand(HandraiseError):
    """The running command is in the update's way.

    pip's handraise.exe keeps itself open while it runs, so it cannot even be renamed.
    """


def release(prefix: Path) -> None:
    """Put a free copy in the place of each file of an environment that is in use. Its users keep the original."""
    if sys.platform != "win32":
        return
    commands = [Path(entry["install-path"]) for entry in origin.uv_receipt(prefix).get("entrypoints", ())]
    running = shutil.which(sys.argv[0]) if Path(sys.argv[0]).stem == origin.NAME else None
    commands += [Path(running)] if running else []
    beside_commands = [each for command in commands for each in command.parent.glob(f"{origin.NAME}.exe*")]
    for path in {*beside_commands, *prefix.glob("Scripts/*"), *prefix.glob("Lib/site-packages/**/*")}:
        if path.suffix == _SET_ASIDE:
            with contextlib.suppress(OSError):  # still in use since the last time
                path.unlink()
        elif path.suffix.lower() in (".exe", ".dll", ".pyd") and _is_in_use(path):
            _set_aside(path, is_running_us=running is not None and path.samefile(running))


def _is_in_use(path: Path) -> bool:
    try:
        with path.open("r+b"):
            return False
    except PermissionError:
        return True


def _set_aside(path: Path, *, is_running_us: bool) -> None:
    original, copy = (path.with_name(f"{path.name}.{os.urandom(4).hex()}{_SET_ASIDE}") for _each in range(2))
    try:
        shutil.copy2(path, copy)  # first, so that a full disk leaves the file where it is
        _rename(path, original, 0 if is_running_us else _PATIENCE_SECONDS)
        copy.rename(path)
    except OSError as error:
        message = _("{path} is in use and cannot be replaced ({reason}). Close your clients and try again.")
        kind = HeldByThisCommand if is_running_us and isinstance(error, PermissionError) else HandraiseError
        raise kind(message.format(path=path, reason=error.strerror)) from error


def _rename(path: Path, name: Path, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):  # a virus scanner, or a command that is just ending
            path.rename(name)
            return
        time.sleep(0.1)
    path.rename(name)
