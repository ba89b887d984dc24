"""What the person's settings say about one project, and changing that."""

import functools
from dataclasses import dataclass
from pathlib import Path, PurePath

from inbox import projects
from inbox.models import Request
from settings import file
from settings.errors import HandraiseError
from settings.supervision import Check, Mode, Project


class LeftToPerson(HandraiseError):
    """No machine may answer this question. The text tells the person why."""


@dataclass(frozen=True)
class Policy:
    mode: Mode
    checks: tuple[Check, ...] = ()
    folder: str = ""  # where the checks run: the one in the settings, never the one that the agent named


def of(project: str) -> Policy:
    """A project's mode and checks. The nearest folder that sets one decides it, so a subfolder escapes nothing."""
    around = [(folder, entry) for folder, _key, entry in _entries() if PurePath(project).is_relative_to(folder)]
    mode = next((entry.mode for _folder, entry in around if entry.mode), file.current().supervisor.mode)
    return next((Policy(mode, entry.checks, folder) for folder, entry in around if entry.checks), Policy(mode))


def offers_choices(request: Request) -> bool:
    """Whether the request has options or `questions`, which only the person answers."""
    return bool(request.options or request.prompts)


def require_readable_settings() -> None:
    """Raise LeftToPerson if any setting cannot be read. Its default might drop a check or a limit unnoticed."""
    if problems := file.load().problems:
        raise LeftToPerson(problems[0].text)


def put(project: str, name: str, value: object) -> None:
    """Change one of a project's settings, under the spelling that the file already has for this folder."""
    key = next((key for folder, key, _entry in _entries() if folder == project), project)
    file.put(("projects", key, name), value)


def _entries() -> list[tuple[str, str, Project]]:
    """The projects in the settings, the deepest folder first."""
    found = [(_folder(key), key, entry) for key, entry in file.current().projects.items()]
    return sorted((each for each in found if each[0]), key=lambda each: -len(each[0]))


@functools.cache
def _folder(key: str) -> str:
    """The folder that a key means. A relative path would differ by process, so it is taken as a mere name."""
    if key.startswith("~") or projects.is_absolute(key):
        return projects.canonical(key) or str(Path(key).expanduser())
    return projects.as_named(key)
