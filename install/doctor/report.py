"""A file for bug reports. It is built from facts that hold no conversation and no client's configuration."""

import os
import platform
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from inbox.store.database import SQLITE_VERSION
from install import origin
from install.doctor.finding import Finding
from install.editing.files import hide_secrets
from settings import environment, log, token
from settings.errors import HandraiseError
from settings.product import VERSION

_LIBRARIES = ("mcp", "PySide6-Essentials", "mss", "pillow", "filelock")
_LOG_LINES = 100


def text(findings: Sequence[Finding]) -> str:
    lines = [
        f"Handraise {VERSION}, {_installation()}",
        f"Python {platform.python_version()}, SQLite {SQLITE_VERSION}, {platform.platform()}",
        ", ".join(
            f"{found.name} {found.version}" for name in _LIBRARIES for found in metadata.distributions(name=name)
        ),
        f"Interpreter: {sys.executable}",
        f"Set: {', '.join(name for name in environment.DESKTOP_VARIABLES if os.environ.get(name)) or 'none'}",
        *(f"{name}={os.environ.get(name, '')}" for name in ("XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "QT_IM_MODULE")),
        "",
        *(f"{each.level}: {each.subject}: {each.text} {each.mend}".rstrip() for each in findings),
        "",
    ]
    try:
        lines += log.stored_lines()[-_LOG_LINES:]
        report = "\n".join(lines).replace(token.current(), "***")
    except (OSError, HandraiseError):  # a finding tells of the data folder
        report = "\n".join(lines)
    return hide_secrets(report).replace(str(Path.home()), "~") + "\n"


def _installation() -> str:
    try:
        return f"{origin.manager()} from {origin.source().kind}"
    except HandraiseError:
        return "not installed"
