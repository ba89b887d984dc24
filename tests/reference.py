"""Writes docs/commands.md and docs/settings.md from the code: `uv run python -m tests.reference`."""

import dataclasses
import os
import sys
import tempfile
from typing import Literal, get_args, get_origin

import click

from settings.product import DOCS

NOTE = "<!-- Written by `uv run python -m tests.reference`. -->"
SETTINGS_INTRO = """\
Settings are in one TOML file, which `handraise config path` names. Change them in the window (Ctrl+,), with
`handraise config set KEY VALUE`, or in an editor; a change holds at once in every process. A bad value is named with
its key and line, and its default holds. If the file is not valid TOML, all defaults hold, and it is not overwritten.

```toml
[window]
theme = "dark"
editor = ["code", "--goto", "{path}:{line}"]

[[replies.quick]]
text = "Ship it"
send = true
```"""
VARIABLES = """## Environment

| Variable | Meaning |
|---|---|
| `HANDRAISE_HOME` | one folder for the settings and all data |
| `HANDRAISE_SOFT_TIMEOUT` | seconds until a call returns `[waiting]`; 0 for never |
| `HANDRAISE_WAKES`, `HANDRAISE_CODEX_SOCKET` | written into entries by `install`, for [prompts](prompts.md) |
| `HANDRAISE_TOKEN` | the web server's token, in place of the stored one |
| `MCP_LANGUAGE` | `en`, `zh_CN` or `zh_TW`, in place of `language` |
| `MCP_DEBUG` | `1` for more in the log |"""


def _commands(command, context):
    if context.parent:
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        child = command.get_command(context, name)
        if not child.hidden:
            yield from _commands(child, click.Context(child, context, name, terminal_width=96))


def _settings(kind, prefix=""):
    from cli.config import toml_value
    from settings.fields import plain

    for field in dataclasses.fields(kind):
        name, arguments = f"{prefix}{field.name}", get_args(field.type)
        if dataclasses.is_dataclass(field.type):
            yield from _settings(field.type, f"{name}.")
        elif get_origin(field.type) is dict:
            yield from _settings(arguments[1], f'{name}."FOLDER".')
        else:
            default, between = f"`{toml_value(plain(field.default_factory()))}`", field.metadata["between"]
            values = {bool: "true, false", int: "number", str: "text"}.get(field.type, "list of text")
            if between:
                values = f"{between[0]} to {between[1]}"
            elif get_origin(field.type) is Literal:
                values = ", ".join(f"`{value}`" if value else '`""`' for value in arguments)
            elif arguments and dataclasses.is_dataclass(arguments[0]):
                values = f"list of `{{{', '.join(each.name for each in dataclasses.fields(arguments[0]))}}}`"
                default = "built in" if field.default_factory() else default
            yield f"| `{name}` | {field.metadata['about']} | {values} | {default} |"


def pages():
    from cli.main import build
    from settings.schema import Settings

    root = build()
    intro = "`handraise` with no command is the MCP server on stdio."
    commands = ["# Commands", NOTE, intro, *_commands(root, click.Context(root, info_name="handraise"))]
    table = "\n".join(["| Key | Meaning | Values | Default |", "|---|---|---|---|", *_settings(Settings)])
    settings = ["# Settings", NOTE, SETTINGS_INTRO, table, VARIABLES]
    return {DOCS / "commands.md": "\n\n".join(commands) + "\n", DOCS / "settings.md": "\n\n".join(settings) + "\n"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HANDRAISE_HOME=home, MCP_LANGUAGE="en")
        stale = {path: text for path, text in pages().items() if not path.exists() or path.read_text("utf-8") != text}
    if "--check" in sys.argv:
        sys.exit(f"out of date: {', '.join(path.name for path in stale)}" if stale else 0)
    for path, text in stale.items():
        path.write_bytes(text.encode())
