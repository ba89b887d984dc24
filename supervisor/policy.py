"""What the person's settings say about one project, and changing that."""

import functools
from dataclasses import dataclass
from pathlib import Path, PurePath

from inbox import projects
from inbox.models import Request
from settings import file
from settings.supervision import Check, Mode, Project


@dataclass(frozen=True)
class Policy:
    mode: Mode
    checks: tuple[Check, ...] = ()
    folder: str = ""  # where the checks run: the one in the settings, never the one that the agent named


def of(project: str) -> Policy:
    """The nearest folder that sets a thing decides it, so naming a subfolder escapes nothing."""
    around = [(folder, entry) for folder, _key, entry in _entries() if PurePath(project).is_relative_to(folder)]
    mode = next((entry.mode for _folder, entry in around if entry.mode), file.current().supervisor.mode)
    return next((Policy(mode, entry.checks, folder) for folder, entry in around if entry.checks), Policy(mode))


def offers_choices(request: Request) -> bool:
    """Then only the person answers."""
    return bool(request.options or request.prompts)


def fault() -> str:
    """A setting that cannot be read falls back to its default, which would drop a check or a limit unnoticed."""
    return next((each for each in file.load().problems if ": supervisor." in each or ": projects." in each), "")


def put(project: str, name: str, value: object) -> None:
    """Under the spelling that the file already has for this folder."""
    key = next((key for folder, key, _entry in _entries() if folder == project), project)
    file.put(("projects", key, name), value)


def _entries() -> list[tuple[str, str, Project]]:
    """The deepest folder first."""
    found = [(_folder(key), key, entry) for key, entry in file.current().projects.items()]
    return sorted((each for each in found if each[0]), key=lambda each: -len(each[0]))


@functools.cache
def _folder(key: str) -> str:
    """A relative path would mean another folder in each process, so it is taken as a mere name."""
    if key.startswith("~") or projects.is_absolute(key):
        return projects.canonical(key) or str(Path(key).expanduser())
    return projects.as_named(key)
