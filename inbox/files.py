"""The files that a question names, and whether they may be read."""

from pathlib import Path

from content import files
from content.files import Shown
from inbox.models import Question, Refused, Request
from settings.i18n import _


def folder_of(question: Question) -> str:
    """The folder that the question's paths start in. Refused for a caller that may be on another machine."""
    if not question.is_local:
        raise Refused(_("This agent may be on another machine, so its files are not read."))
    return question.project


def locate(question: Question, spelled: str) -> Path:
    """Where a path in the question's message leads."""
    return files.locate(folder_of(question), spelled)


def load(question: Question, request: Request, index: int) -> Shown:
    """Read one of the files that the question lists: a picture, a diff, text, or a remark on why not."""
    if not 0 <= index < len(request.files):
        raise Refused(_("The question lists no such file."))
    try:
        return files.load(folder_of(question), request.files[index])
    except Refused as refusal:
        return Shown(str(refusal))
