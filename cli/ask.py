"""Asking from a script."""

import sys
from pathlib import Path

import click

from cli.output import project_option, say, text_or_stdin
from inbox import projects
from settings.i18n import _


@click.command(help=_("Ask from a script, and print the result. Without TEXT, it is read from standard input."))
@click.argument("text", required=False)
@click.option("-o", "--option", "options", multiple=True, help=_("An option to tick. Can be repeated."))
@click.option("-f", "--file", "files", multiple=True, metavar="PATH", help=_("A file to show. Can be repeated."))
@click.option("--resume", metavar="TOKEN", help=_("Keep waiting, with the token from an earlier result."))
@project_option
def ask(text: str | None, options: tuple[str, ...], files: tuple[str, ...], resume: str | None, project: str) -> None:
    import asyncio

    from clients import timing
    from connectors import tool_call
    from connectors.call_waiter import CallWaiter
    from inbox.models import Caller
    from settings import log

    async def run() -> None:
        waiter = CallWaiter.join("server")
        try:
            handover = await tool_call.handle_call(
                waiter, Caller(timing.terminal(), projects.canonical(project)), arguments
            )
            try:
                say(handover.result.text)
                sys.stdout.flush()
            except BaseException:
                waiter.receipt(handover).unwritten("standard output is closed")
                raise
            waiter.receipt(handover).written()
        finally:
            await waiter.close()

    arguments = {
        "message": None if resume else text_or_stdin(text),
        "predefined_options": list(options),
        "files": [str(Path(path).absolute()) for path in files],
        "resume": resume,
    }
    log.start("ask")
    asyncio.run(run())
