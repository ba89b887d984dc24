"""One table of a TOML file, with the tables below it. It is found by its headers, since its owner may move it."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit

from install.editing import tree
from install.editing.text import Unfit, append, cut
from install.editing.tree import Key
from settings.i18n import _

_HEADER = re.compile(r"^[ \t]*\[[^\r\n]*", re.MULTILINE)
_REMARKS_AT_END = re.compile(r"(?:^[ \t]*(?:#[^\n]*)?\r?(?:\n|\Z))+\Z", re.MULTILINE)


def load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at_end = _("at line {line}").format(line=text.rstrip().count("\n") + 1)
        raise Unfit(str(error).replace("at end of document", at_end)) from error


def put(text: str, key: Key, table: dict[str, Any]) -> str:
    if tree.get(data := load(text), key) == table:
        return text
    block = tomlkit.dumps(tree.with_value({}, key, table))
    return _checked(append(_without(text, key), block), tree.with_value(data, key, table), key)


def remove(text: str, key: Key) -> str:
    if tree.get(data := load(text), key) is None:
        return text
    return _checked(_without(text, key), tree.without(data, key), key)


def _without(text: str, key: Key) -> str:
    for start, end in reversed(list(_sections(text))):
        section = text[start:end]
        if tree.get(tomllib.loads(section.partition("\n")[0].rstrip()), key) is not None:
            remarks = _REMARKS_AT_END.search(section)  # they are about what follows
            text = cut(text, start, start + remarks.start() if remarks else end)
    return text


def _sections(text: str) -> Iterator[tuple[int, int]]:
    """Split a file at its headers. A line within a string or an array is none: what precedes it is unfinished."""
    starts = [0]
    for header in _HEADER.finditer(text):
        if _parsed(text[starts[-1] : header.start()]) is not None:
            starts.append(header.start())
    return zip(starts[1:], [*starts[2:], len(text)], strict=False)


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _checked(text: str, wanted: dict[str, Any], key: Key) -> str:
    # The parent table goes with its last header, or stays if it has one of its own. As text, because nan != nan.
    found, parent = _parsed(text), {str(key[0]): dict[str, Any]()}
    if found is None or tree.spelled(parent | found) != tree.spelled(parent | wanted):
        reason = _("{key} is written inline or with dotted keys. Give each server a [{key}.NAME] table.")
        raise Unfit(reason.format(key=key[0]))
    return text
