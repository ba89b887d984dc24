"""Showing the window or the page, and ending the background processes."""

import time

import click

from cli.output import say
from inbox import presence
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _, ngettext

_STOP_SECONDS = 10


@click.command("open", help=_("Show the window, or where there is no display, the link to the web page."))
def open_inbox() -> None:
    from cli.serve import say_link
    from inbox import browser, page, surface

    with Store() as store:
        if surface.planned() == "desktop":
            store.remember("open_requested", time.time())
            try:
                if not presence.running(store, "window"):
                    surface.start_window()
                return
            except surface.NoSurface as failure:
                if not surface.may_fall_back():
                    raise
                say(str(failure))
        running = page.keep_running(store)
        say_link(running, page.link(store, running))
        browser.open_page(store, running)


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
