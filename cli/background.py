"""Showing the window, and ending the background processes."""

import time

import click

from cli.output import say
from inbox import presence
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _, ngettext

_STOP_SECONDS = 10


@click.command("open", help=_("Show the window."))
def open_inbox() -> None:
    from inbox import surface

    with Store() as store:
        store.remember("open_requested", time.time())
        if surface.planned() != "desktop" or not presence.running(store, "window"):
            surface.start_window()


@click.command(help=_("End the window and the web server. Questions and drafts are kept."))
def stop() -> None:
    with Store() as store:
        stopping = presence.ask_to_stop(store, "window") + presence.ask_to_stop(store, "web")
    deadline = time.monotonic() + _STOP_SECONDS
    while any(map(presence.is_alive, stopping)):
        if time.monotonic() > deadline:
            raise HandraiseError(_("A background process did not end within {count} s.").format(count=_STOP_SECONDS))
        time.sleep(0.02)
    say(ngettext("Stopped {count} process.", "Stopped {count} processes.", len(stopping)).format(count=len(stopping)))
