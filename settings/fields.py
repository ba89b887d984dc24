"""Declaring a setting, and checking a value from the file against its declaration."""

import dataclasses
import difflib
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from settings.i18n import N_, _

T = TypeVar("T")
Key = tuple[str | int, ...]
Report = Callable[[Key, str], None]


class Problem(NamedTuple):
    """Something in the file that could not be read."""

    key: Key  # empty if the whole file is unreadable
    text: str


_INVALID: Any = object()
_EXPECTED = {bool: N_("expected true or false"), int: N_("expected a whole number"), str: N_("expected text")}


def setting(default: T | Callable[[], T], about: str, *, between: tuple[int, int] | None = None) -> T:
    """A field of a settings dataclass. `about` is marked with N_(); the dialog and the docs show it."""
    metadata = {"about": about, "between": between}
    factory: Any = default if callable(default) else lambda: default
    declared: T = dataclasses.field(default_factory=factory, metadata=metadata)
    return declared


def build(kind: Any, value: Any, report: Report, key: Key = ()) -> Any:
    """Turn `value` into a `kind`. Whatever does not fit is reported and left out, so that its default holds."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        if value in arguments:
            return value
        report(key, _("expected one of: {choices}").format(choices=", ".join(map(repr, arguments))))
    elif origin is tuple:
        if isinstance(value, list):
            items = [build(arguments[0], item, report, (*key, index)) for index, item in enumerate(value)]
            # Half a command line would be another command.
            whole = dataclasses.is_dataclass(arguments[0]) or _INVALID not in items
            return tuple(item for item in items if item is not _INVALID) if whole else _INVALID
        report(key, _("expected a list"))
    elif origin is dict or dataclasses.is_dataclass(kind):
        if not isinstance(value, dict):
            report(key, _("expected a table"))
        elif origin is dict:
            entries = {name: build(arguments[1], item, report, (*key, name)) for name, item in value.items()}
            return {name: item for name, item in entries.items() if item is not _INVALID}
        else:
            return _build_table(kind, value, report, key)
    elif type(value) is kind:
        return value
    else:
        report(key, _(_EXPECTED[kind]))
    return _INVALID


def _build_table(kind: Any, table: dict[str, Any], report: Report, key: Key) -> Any:
    fields = {field.name: field for field in dataclasses.fields(kind)}
    values = {}
    for name, raw in table.items():
        if name not in fields:
            report((*key, name), unknown(name, list(fields)))
            continue
        value = build(fields[name].type, raw, report, (*key, name))
        between = fields[name].metadata.get("between")
        if value is not _INVALID and between and not between[0] <= value <= between[1]:
            report((*key, name), _("expected a number from {low} to {high}").format(low=between[0], high=between[1]))
        elif value is not _INVALID:
            values[name] = value
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            report(key, _("needs a value for {name}").format(name=name))
            return _INVALID
    return kind(**values)


def unknown(name: str, known: list[str]) -> str:
    if close := difflib.get_close_matches(name, known, n=1):
        return _("no such setting; did you mean {name}?").format(name=close[0])
    return _("no such setting")


def plain(value: Any) -> Any:
    """A setting's value as the dicts and lists that TOML and JSON hold."""
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value
