"""The data of a JSON or TOML file. The editors work out here what an edit should give, and check their text by it."""

import json
from typing import Any

from install.editing.text import Unfit
from settings.i18n import _

Key = tuple[str | int, ...]


def get(data: Any, key: Key) -> Any:
    """The value at a key, or None where there is none."""
    for name in key:
        if isinstance(data, list) and isinstance(name, int):
            data = data[name] if name < len(data) else None
        else:
            data = data.get(name) if isinstance(data, dict) else None
    return data


def with_value(data: Any, key: Key, value: Any, above: str = "") -> Any:
    """A copy with `value` at `key`. An index one past the end appends."""
    if not key:
        return value
    name, kind = key[0], list if isinstance(key[0], int) else dict
    if data is not None and not isinstance(data, kind):
        reason = _("{key} should be a list") if kind is list else _("{key} should be an object or a table")
        raise Unfit(reason.format(key=above))
    inner = with_value(get(data, key[:1]), key[1:], value, f"{above}.{name}".lstrip("."))
    if isinstance(name, int):
        return [*(data or [])[:name], inner, *(data or [])[name + 1 :]]
    return dict(data or {}) | {name: inner}


def without(data: Any, key: Key) -> Any:
    parent = get(data, key[:-1]).copy()
    del parent[key[-1]]
    return with_value(data, key[:-1], parent)


def spelled(data: Any) -> str:
    """Equal for equal data. Unlike ==, it tells true from 1, and takes nan for nan."""
    return json.dumps(data, sort_keys=True, default=str)
