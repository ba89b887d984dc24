"""Printing the log."""

import sys
import time

import click

from cli.output import json_option, say, say_json
from settings import log, paths
from settings.i18n import _


@click.command(help=_("Print the log. It holds no message and no answer."))
@click.option("-n", "--lines", type=click.IntRange(1), default=100, help=_("How many of the last lines (100)."))
@click.option("-f", "--follow", is_flag=True, help=_("Keep printing new lines."))
@click.option("--level", type=click.Choice(log.LEVELS, False), default="debug", help=_("This level and worse."))
@click.option("--search", default="", help=_("Only lines with this text."))
@json_option
def logs(lines: int, follow: bool, level: str, search: str, as_json: bool) -> None:
    if as_json and follow:
        raise click.UsageError(_("--json prints one array, so it cannot follow."))
    position = _size()
    entries = list(log.matching(log.stored_lines(), level, search))[-lines:]
    if as_json:
        say_json(entry._asdict() for entry in entries)
        return
    while True:
        for entry in entries:
            say(f"{entry.time} {entry.level.upper():7} {entry.process} {entry.text}")
        if not follow:
            return
        sys.stdout.flush()
        time.sleep(0.2)
        new, position = _since(position)
        entries = list(log.matching(new.decode(errors="replace").splitlines(), level, search))


def _size() -> int:
    return paths.log_file().stat().st_size if paths.log_file().exists() else 0


def _since(position: int) -> tuple[bytes, int]:
    if _size() == position:
        return b"", position
    now, rotated = (
        path.read_bytes() if path.exists() else b""
        for path in (paths.log_file(), paths.log_file().with_suffix(".log.1"))
    )
    return now[position:] if len(now) >= position else rotated[position:] + now, len(now)
