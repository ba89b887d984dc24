"""What this program is, and where its own files are."""

import site
import sys
from pathlib import Path

VERSION = "0.2.0"
ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"
DOCS = ROOT / "docs"
NO_CONSOLE = 0x08000000 if sys.platform == "win32" else 0  # CREATE_NO_WINDOW, for a child's creationflags


def own_command(*arguments: str) -> list[str]:
    """The command that starts this installation again, deaf to the working directory and to PYTHONPATH."""
    # -I would also hide a `pip install --user`.
    in_user_site = site.USER_SITE is not None and ROOT.is_relative_to(site.USER_SITE)
    return [sys.executable, *(["-E", "-P"] if in_user_site else ["-I"]), "-m", "handraise", *arguments]


def is_newer(version: str, than: str) -> bool:
    if version == than:
        return False
    from packaging.version import Version

    return Version(version) > Version(than)
