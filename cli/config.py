"""Reading and changing settings."""

import contextlib
import json
import tomllib
from collections.abc import Iterator
from typing import Any

import click

from cli.output import json_option, say, say_json
from settings import file, paths
from settings.i18n import _


@click.group(help=_("Read and change settings."))
def config() -> None:
    for problem in file.load().problems:
        click.echo(_("Warning: {problem}").format(problem=problem.text), err=True)


@config.command(help=_("Print a setting."))
@click.argument("key")
def get(key: str) -> None:
    value = file.get(file.parse_key(key))
    say(value if isinstance(value, str) else toml_value(value))


@config.command(
    "set",
    help=_("Change a setting. VALUE is in TOML syntax; a bare word is text."),
    context_settings={"ignore_unknown_options": True},
)
@click.argument("key")
@click.argument("value")
def put(key: str, value: str) -> None:
    parts = file.parse_key(key)
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        parsed = value
    _change(parts, parsed)


@config.command(help=_("Bring back a setting's default."))
@click.argument("key")
def reset(key: str) -> None:
    file.get(parts := file.parse_key(key))
    _change(parts, None)


@config.command("list", help=_("Print every setting."))
@json_option
def list_settings(as_json: bool) -> None:
    flat = list(_flattened((), file.get(())))
    if as_json:
        say_json({"key": key, "value": value} for key, value in flat)
    else:
        say("\n".join(f"{key} = {toml_value(value)}" for key, value in flat))


@config.command(help=_("Print where the settings file is."))
def path() -> None:
    say(str(paths.settings_file()))


def _change(key: tuple[str, ...], value: Any) -> None:
    from inbox.store import Store, StoreError

    file.put(key, value)
    with contextlib.suppress(StoreError), Store(timeout=0.5) as store:  # without a ring, they notice it a little later
        store.ring()


def _flattened(key: tuple[str, ...], table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened((*key, name), value)
        else:
            yield file.spell((*key, name)), value


def toml_value(value: Any) -> str:
    """Write a value on one line, so that it can be given back to `config set`."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{file.spell((name,))} = {toml_value(item)}" for name, item in value.items()) + "}"
    return (
        f"[{', '.join(map(toml_value, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
    )
