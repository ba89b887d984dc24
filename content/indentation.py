"""Nests lists as their writer meant. CommonMark wants three spaces under `1.`, and models often give two."""

import re
from typing import NamedTuple

_START = re.compile(r"( *)(?:(?P<marker>(?:[-+*]|\d{1,9}[.)]) )|(?P<fence>`{3,}(?!.*`)|~{3,}))?")


class _Item(NamedTuple):
    indent: int  # as written
    text_column: int  # once shifted
    shift: int


def nest_lists(lines: list[str]) -> list[str]:
    items: list[_Item] = []
    nested, fence, shift = [], "", 0
    for line in lines:
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif line.strip():
            start = _START.match(line)
            assert start
            indent, depth = len(start[1]), len(items)
            while items and indent < items[-1].indent + 2:
                items.pop()
            shift = max(items[-1].shift, items[-1].text_column - indent) if items else 0
            if start["marker"]:
                if len(items) == depth and start["marker"][0].isdigit() and int(start["marker"][:-2]) != 1:
                    nested.append("")  # straight after text, only a list that starts at 1 would be one
                items.append(_Item(indent, start.end() + shift, shift))
            opened = _START.match(line, start.end()) if start["marker"] else start
            fence = (opened and opened["fence"]) or ""
        nested.append(" " * shift + line if line else line)
    return nested
