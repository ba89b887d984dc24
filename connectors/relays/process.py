"""`handraise relay CLIENT [--home=DIR]`: the relay's process. A plugin starts it; for Codex, the server does."""

import asyncio
import contextlib
import functools
import os
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from clients.facts import CODEX_SOCKET
from clients.table import BY_NAME
from connectors.relays.claude_code import ClaudeCode
from connectors.relays.copilot import Copilot
from connectors.relays.opencode import Opencode
from connectors.relays.plugin_link import PluginLink
from connectors.relays.relay import Relay
from inbox.live import LiveInbox
from runtime import locks, spawn, terminals
from settings import environment, log
from settings.errors import HandraiseError

_WITH_PLUGINS: dict[str, type[ClaudeCode | Opencode | Copilot]] = {
    "claude-code": ClaudeCode,
    "opencode": Opencode,
    "copilot": Copilot,
}


def main() -> None:
    name, *options = sys.argv[2:]
    environment.use_home_option(options)
    if environment.REVIEWER_MARK in os.environ:
        return  # a reviewer has nobody to ask
    environment.recover()
    log.start("relay")
    try:
        asyncio.run(_follow_codex() if name == "codex" else _follow_plugin(name))
    except HandraiseError as error:
        log.log.warning("the relay for %s ends: %s", name, error)
        sys.exit(str(error))


async def _follow_plugin(name: str) -> None:
    inbox, link = LiveInbox.join("relay"), PluginLink()
    adapter = _WITH_PLUGINS[name](link, functools.partial(Relay, inbox, BY_NAME[name], terminal=terminals.own()))
    link.tell("ready")
    await _run(inbox, adapter.relay, link.listen(adapter.handle))


async def _follow_codex() -> None:
    from clients import codex_daemon
    from connectors.relays import codex

    socket = Path(os.environ[CODEX_SOCKET])
    with locks.alone(f"codex {socket}") as is_alone:
        spawn.report_ready()
        if is_alone:
            async with codex_daemon.connect(socket) as daemon:
                inbox = LiveInbox.join("relay")
                adapter = codex.Codex(daemon, functools.partial(Relay, inbox, BY_NAME["codex"]))
                await _run(inbox, adapter.relay, adapter.listen())


async def _run(inbox: LiveInbox, relay: Relay, listen: Coroutine[Any, Any, None]) -> None:
    inbox.start(relay.run())
    listening = inbox.start(listen)
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, listening.cancel)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is for the client
    try:
        with contextlib.suppress(asyncio.CancelledError):
            await listening
    finally:
        await inbox.close()
