"""Our marked block in a rules file."""

import re

from install.editing.text import append, cut, newline_of, unfit_at
from settings.i18n import _

BEGIN, END = "<!-- handraise:begin -->", "<!-- handraise:end -->"
_MARK = re.compile(rf"^({BEGIN}|{END})[ \t]*(\r?\n|\Z)", re.MULTILINE)


def put(text: str, rule: str) -> str:
    block = f"{BEGIN}\n{rule.strip()}\n{END}"
    if not (marks := _marks(text)):
        return append(text, block)
    return text[: marks[0].start()] + block.replace("\n", newline_of(text)) + text[marks[1].end(1) :]


def remove(text: str) -> str:
    marks = _marks(text)
    return cut(text, marks[0].start(), marks[1].end()) if marks else text


def _marks(text: str) -> list[re.Match[str]]:
    marks = list(_MARK.finditer(text))
    if marks and [mark[1] for mark in marks] != [BEGIN, END]:
        reason = _("expected {begin} and then {end}, once each").format(begin=BEGIN, end=END)
        raise unfit_at(text, marks[-1].start(), reason)
    return marks
