"""JSON with comments and trailing commas.

Both are overwritten with spaces in a copy of the same length. The standard parser reads that copy, and the positions
that it finds there are where the original is spliced.
"""

import json
import re
from typing import Any, NamedTuple

from install.editing import tree
from install.editing.text import Unfit, newline_of, unfit_at
from install.editing.tree import Key
from settings.i18n import _

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    name: str | int
    start: int  # of the name, in an object
    value: int
    end: int


class Document:
    """A parsed text. Edits return a new one, which has been parsed again and holds exactly the data that it should."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._uncommented = _blank(_COMMENT, text)
        self._plain = _blank(_TRAILING_COMMA, self._uncommented)
        self.is_blank = not self._plain.strip(" \t\r\n")
        try:
            self.data: dict[str, Any] = {} if self.is_blank else _DECODER.decode(self._plain)
        except json.JSONDecodeError as error:
            raise unfit_at(text, error.pos, error.msg) from error
        except (RecursionError, ValueError) as error:
            raise Unfit(str(error)) from error
        if not isinstance(self.data, dict):
            raise unfit_at(text, self._span(()).start, _("expected an object"))

    def get(self, key: Key) -> Any:
        return tree.get(self.data, key)

    def has(self, key: Key) -> bool:
        """Whether the key is there, even with a null."""
        if not key:
            return not self.is_blank
        parent = self.get(key[:-1])
        return key[-1] in (
            range(len(parent)) if isinstance(parent, list) else parent if isinstance(parent, dict) else ()
        )

    def source(self, key: Key) -> str:
        span = self._span(key)
        return self.text[span.value : span.end]

    def with_source(self, key: Key, source: str) -> "Document":
        span = self._span(key)
        return Document(self.text[: span.value] + source + self.text[span.end :])

    def put(self, key: Key, value: Any) -> "Document":
        """Set a value, with any parents that it lacks. Of an object that is there, only what differs is touched."""
        old, wanted = self.get(key), tree.with_value(self.data, key, value)
        if self.is_blank:
            return Document(seeded(self.text)).put(key, value)
        if self.has(key) and tree.spelled(old) == tree.spelled(value):
            return self
        if isinstance(old, dict) and isinstance(value, dict):
            document = self
            for name in old.keys() - value.keys():
                document = document.remove((*key, name))
            for name, inner in value.items():
                document = document.put((*key, name), inner)
        elif self.has(key):
            document = self.with_source(key, self._render(value, self._indent_at(self._span(key).start)))
        elif self.get(key[:-1]) is None:
            return self.put(key[:-1], tree.get(wanted, key[:-1]))
        else:
            document = Document(self._with_member(key, value))
        return document._checked(wanted)

    def remove(self, key: Key) -> "Document":
        if not self.has(key):
            return self
        document = Document(self._without_member(key))
        if isinstance(key[-1], str):
            document = document.remove(key)  # a name can be there twice
        return document._checked(tree.without(self.data, key))

    def _checked(self, wanted: Any) -> "Document":
        if tree.spelled(self.data) != tree.spelled(wanted):
            raise Unfit(_("the edit would have changed other settings"))
        return self

    def _with_member(self, key: Key, value: Any) -> str:
        """Last in its parent, after any comments there, and in the style of its neighbours."""
        text, parent, newline = self.text, self._span(key[:-1]), newline_of(self.text)
        members, close = self._members(parent), parent.end - 1
        at = len(text[:close].rstrip())
        if "\n" in text[at:close]:  # spaces at the end of the line stay on it
            at += len(text[at:close].partition("\n")[0].removesuffix("\r"))
        label = f"{json.dumps(key[-1], ensure_ascii=False)}: " if isinstance(key[-1], str) else ""
        outer = self._indent_at(parent.start)
        on_own_line = members and "\n" in text[parent.value : members[-1].start]
        indent = self._indent_at(members[-1].start) if on_own_line else outer + self._indent_unit()
        member = newline + indent + label + self._render(value, indent)
        if "\n" not in text[at:close]:
            is_empty = at == parent.value + 1
            member = member + newline + outer if is_empty else f" {label}{json.dumps(value, ensure_ascii=False)}"
        if not members:
            return text[:at] + member + text[at:]
        last = members[-1].end
        if "," in self._uncommented[last:close]:
            return f"{text[:at]}{member},{text[at:]}"
        return f"{text[:last]},{text[last:at]}{member}{text[at:]}"

    def _without_member(self, key: Key) -> str:
        text, span = self.text, self._span(key)
        start, end = span.start, span.end
        comma = len(text) - len(self._uncommented[end:].lstrip())
        if text[comma] != ",":
            comma = len(self._uncommented[:start].rstrip()) - 1
        if text[comma] == ",":
            text = text[:comma] + text[comma + 1 :]
            start, end = (start - 1, end - 1) if comma < start else (start, end)
        before, after = text[:start], text[end:]
        indented = before.rstrip(" \t")
        if indented.endswith("\n") and re.match(r"[ \t]*\r?\n", after):
            return indented[:-1].removesuffix("\r") + after
        return before.removesuffix(" ") + after

    def _span(self, key: Key) -> _Span:
        start = len(self._plain) - len(self._plain.lstrip())
        span = _Span("", start, start, len(self._plain.rstrip()))
        for name in key:
            span = [member for member in self._members(span) if member.name == name][-1]  # the last one counts
        return span

    def _members(self, parent: _Span) -> list[_Span]:
        members: list[_Span] = []
        position = parent.value + 1
        while (start := self._past_gap(position)) < parent.end - 1:
            name, value = len(members), start
            if self._plain[parent.value] == "{":
                name, position = _DECODER.raw_decode(self._plain, start)
                value = self._past_gap(position)
            position = _DECODER.raw_decode(self._plain, value)[1]
            members.append(_Span(name, start, value, position))
        return members

    def _past_gap(self, position: int) -> int:
        gap = _GAP.match(self._plain, position)
        return gap.end() if gap else position

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_unit(self) -> str:
        first = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        return first[1] if first else "  "

    def _render(self, value: Any, indent: str) -> str:
        rendered = json.dumps(value, ensure_ascii=False, indent=self._indent_unit())
        return rendered.replace("\n", newline_of(self.text) + indent)


def seeded(blank: str) -> str:
    """A text that holds no value, with an empty object added."""
    newline = newline_of(blank)
    return f"{blank}{newline if blank and not blank.endswith(newline) else ''}{{}}{newline}"


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]) if match[1] else match[0], text)
