"""The files that an agent asks the person to look at: a picture, a git diff, or highlighted text."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from content import code
from content.code import Code
from content.picture import SUFFIXES
from settings.i18n import _
from settings.product import NO_CONSOLE

MAX_TEXT_BYTES = 5_000_000


@dataclass(frozen=True)
class Shown:
    """A picture or code, or only a remark that says why there is neither."""

    remark: str
    code: Code | None = None
    picture: Path | None = None


def locate(project: str, spelled: str) -> Path:
    return Path(project or Path.home(), os.path.expanduser(spelled))  # noqa: PTH111 - Path's raises on ~nobody


def relative(project: str, path: Path) -> str:
    """Spell a path as an agent in that project would."""
    inside = Path(path.parent.resolve(), path.name)
    return inside.relative_to(project).as_posix() if project and inside.is_relative_to(project) else str(path)


def load(project: str, spelled: str) -> Shown:
    """Reads the disk and runs git, so call it off the GUI thread, and only when the person asks."""
    try:
        return _load(locate(project, spelled))
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return Shown(_("Cannot be read: {reason}").format(reason=getattr(error, "strerror", None) or error))


def _load(path: Path) -> Shown:
    if path.exists() and not path.is_file():
        return Shown(_("A folder") if path.is_dir() else _("Not a regular file"))
    if path.exists() and path.suffix.lower() in SUFFIXES:
        return Shown(_("Picture"), picture=path)
    path = path.resolve()
    new_size = path.stat().st_size if path.exists() else None
    folder = next((parent for parent in path.parents if parent.is_dir()), path.parent)
    committed = f"HEAD:./{path.relative_to(folder).as_posix()}"
    old_size = int(size) if (size := git(folder, "cat-file", "-s", committed)) else None
    if old_size is None and new_size is None:
        return Shown(_("No such file"))
    if (largest := max(old_size or 0, new_size or 0)) > MAX_TEXT_BYTES:
        return Shown(_("Too large to show ({size} MB)").format(size=round(largest / 1e6, 1)))
    old = (git(folder, "cat-file", "blob", committed) or b"") if old_size else b""
    new = path.read_bytes() if new_size else b""
    if b"\0" in old or b"\0" in new:
        return Shown(_("Binary or UTF-16 file, {size} bytes").format(size=f"{largest:,}"))
    # A checkout may turn line ends into CRLF, which is no change.
    old_text, new_text = (data.decode("utf-8-sig", "replace").replace("\r\n", "\n") for data in (old, new))
    is_new = old_size is None and _is_in_repository(folder)
    if old_text == new_text or (old_size is None and not is_new):
        source = new_text.removesuffix("\n")
        return Shown(_("Unchanged") if old_size else "", Code("", new_text, code.highlight(source, path.name)))
    diff = _diff(old_text, new_text)
    lines = code.diff_lines(diff)
    remark = _("New file") if is_new else _("Deleted") if new_size is None else ""
    return Shown(f"{remark}  {code.tally(lines)}".strip(), Code("", diff, lines))


def _is_in_repository(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-inside-work-tree") == b"true\n"


def _diff(old: str, new: str) -> str:
    """Compare two texts as copies: on a repository's own files, git would run the filters that it names."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in (("old", old), ("new", new)):
            Path(scratch, name).write_bytes(text.encode())
        options = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text")
        output = git(Path(scratch), "--git-dir=none", "diff", *options, "old", "new", worst_status=1) or b""
    _header, mark, hunks = output.decode().partition("\n@@")
    return (mark + hunks).strip("\n")


def git(folder: Path, *arguments: str, worst_status: int = 0) -> bytes | None:
    """Its output, or None if it fails or there is no git."""
    if not (program := shutil.which("git")):
        return None
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # A partial clone would fetch a missing blob, with a command that the repository can name.
    environment = inherited | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
    done = subprocess.run(
        [program, "-C", str(folder), "-c", "core.fsmonitor=false", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=20,
        check=False,
        creationflags=NO_CONSOLE,
    )
    return done.stdout if 0 <= done.returncode <= worst_status else None
