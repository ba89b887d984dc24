"""What changed in the project, as git sees it, for the reviewer. Nothing that the repository names is run."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from content import files
from content.files import git

_MOST_NAMES, _MOST_SHOWN = 300, 40
_KEY_SUFFIXES = (".pem", ".key", ".p12", ".pfx", ".env")


def describe(project: str, named: Sequence[str]) -> list[str]:
    """A list of the files, then a text for each. Only files inside the project that git does not ignore are read."""
    try:
        return _describe(Path(project), named)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return [f"The changes could not be read ({type(error).__name__})."]


def _describe(project: Path, named: Sequence[str]) -> list[str]:
    if (changed := _status(project)) is None:
        return ["Git cannot tell what changed in this folder, so no file is shown."]
    tracked = set(_names(git(project, "ls-files", "-z")))
    spelled = (files.relative(str(project), files.locate(str(project), name)) for name in named)
    # The agent may have committed its work, so the files that it names count even when they are unchanged.
    chosen = list(dict.fromkeys([*(name for name in spelled if name in changed or name in tracked), *changed]))
    commits = git(project, "rev-list", "--max-count=5", "--oneline", "HEAD") or b""
    listing = [f"{changed.get(name, '  ')} {name}" for name in chosen[:_MOST_NAMES]]
    heading = f"Last commits:\n{commits.decode(errors='replace')}\n{len(changed)} uncommitted (git status --short):"
    readable = [name for name in chosen if _may_read(project, name, is_tracked=name in tracked)]
    return ["\n".join([heading, *listing]), *(_show(project, name) for name in readable[:_MOST_SHOWN])]


def _status(project: Path) -> dict[str, str] | None:
    """Git's two letters for each changed file. To compare files it would run their filters, so those are blanked."""
    filters = _names(git(project, "config", "-z", "--name-only", "--get-regexp", r"^filter\."))
    if any("=" in key for key in filters):  # -c could not name it
        return None
    blanked = [word for key in filters for word in ("-c", f"{key}=")]
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    if (listed := git(project, *blanked, "status", *options, "--", ".")) is None:
        return None
    prefix = os.fsdecode(git(project, "rev-parse", "--show-prefix") or b"").removesuffix("\n")
    return {entry[3:].removeprefix(prefix): entry[:2] for entry in _names(listed)}


def _names(listed: bytes | None) -> list[str]:
    return [name.decode(errors="replace") for name in (listed or b"").split(b"\0") if name]


def _may_read(project: Path, name: str, *, is_tracked: bool) -> bool:
    """Whether the reviewer may see this file.

    A link may lead to any secret, and a new hidden file or key is likely one that nobody has ignored yet.
    """
    path = project / name
    may_be_secret = any(part.startswith(".") for part in Path(name).parts) or path.suffix in _KEY_SUFFIXES
    return path.resolve() == path and not path.name.startswith(".env") and (is_tracked or not may_be_secret)


def _show(project: Path, name: str) -> str:
    shown = files.load(str(project), str(project / name))
    return f"File {name}: {shown.remark}\n{shown.code.source if shown.code else ''}"
