"""Showing the window or the page, and ending the background processes."""

import time

import click

from cli.output import say
from inbox import processes
from inbox.store import Store
from runtime import locks
from settings.errors import HandraiseError
from settings.i18n import _, ngettext

_STOP_SECONDS = 10


@click.command("open", help=_("Show the window, or where there is no display, the link to the web page."))
def open_inbox() -> None:
    from cli.serve import say_link
    from inbox import web_registry
    from runtime import browser, ui_launcher

    with Store() as store:
        if ui_launcher.planned() == "desktop":
            store.remember("open_requested", time.time())
            try:
                if not processes.running(store, "window"):
                    ui_launcher.start_window()
                return
            except ui_launcher.NoSurface as failure:
                if not ui_launcher.may_fall_back():
                    raise
                say(str(failure))
        running = web_registry.keep_running(store)
        say_link(running, web_registry.link(store, running))
        browser.open_link(lambda: web_registry.single_use_link(store, running))


@click.command(help=_("End the window and the web server. Questions and drafts are kept."))
def stop() -> None:
    with Store() as store:
        stopping = processes.ask_to_stop(store, "window") + processes.ask_to_stop(store, "web")
    deadline = time.monotonic() + _STOP_SECONDS
    while any(map(locks.is_alive, stopping)):
        if time.monotonic() > deadline:
            raise HandraiseError(_("A background process did not end within {count} s.").format(count=_STOP_SECONDS))
        time.sleep(0.02)
    say(ngettext("Stopped {count} process.", "Stopped {count} processes.", len(stopping)).format(count=len(stopping)))
