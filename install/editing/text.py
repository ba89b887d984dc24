"""What the editors share. A block goes to the end of a text, and cutting it out leaves the text as it was."""

import re

from settings.errors import HandraiseError
from settings.i18n import _


class Unfit(HandraiseError):
    """The text cannot be edited safely. Whoever knows the file's name adds it."""


def unfit_at(text: str, position: int, reason: str) -> Unfit:
    return Unfit(_("line {line}: {reason}").format(line=text.count("\n", 0, position) + 1, reason=reason))


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def append(text: str, block: str) -> str:
    """Add text after a blank line. The result ends with a line break only if the text did, so `cut` can tell."""
    newline = newline_of(text)
    block = block.rstrip("\n").replace("\n", newline)
    if not text:
        return block + newline
    return text + newline + block + newline if text.endswith("\n") else text + newline * 2 + block


def cut(text: str, start: int, end: int) -> str:
    """Take out whole lines, and the blank line before them."""
    before = text[:start]
    if before.endswith(("\n\n", "\n\r\n")):
        before = _without_last_break(before)
    if not text[:end].endswith("\n"):
        before = _without_last_break(before)
    return before + text[end:]


def _without_last_break(text: str) -> str:
    return re.sub(r"\r?\n\Z", "", text)
