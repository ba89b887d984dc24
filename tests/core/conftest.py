"""Agents played through the core, with no process of their own."""

import re

import pytest

from clients.facts import Client
from inbox import calls, conversations, handovers
from inbox.models import Caller, Request
from inbox.processes import Registration


class Server:
    """A server of one client. A call that names its `chat` is known for certain to be that chat's."""

    def __init__(self, store, label="Codex", **facts):
        self.store, self.process, self.client = store, Registration(store, "server"), Client(label, 0, **facts)

    def caller(self, project="/shop", chat=""):
        return Caller(self.client, project, chat, is_certain=bool(chat))

    def connect(self, project="/shop"):
        with self.store.write():
            return conversations.join(self.store, self.process.id, self.caller(project))

    def ask(self, message="Go?", project="/shop", chat="", **fields):
        return calls.open_question(self.store, self.process.id, self.caller(project, chat), Request(message, **fields))

    def resume(self, result, chat=""):
        token = re.search(r'resume="(.+?)"', result.text)[1]
        return calls.resume(self.store, self.process.id, self.caller("", chat), token)

    def take(self, call):
        """The result that the call gets now, if any."""
        if handover := handovers.collect(self.store, call):
            handovers.confirm(self.store, handover)
        return handover and handover.result

    def get(self, message="Next", project="/shop", chat=""):
        return self.take(self.ask(message, project, chat))

    def pause(self, call, for_good=False):
        return handovers.time_out(self.store, call, 1 if for_good else 0).result


@pytest.fixture
def server(store):
    started = []

    def start(*arguments, **facts):
        started.append(Server(store, *arguments, **facts))
        return started[-1]

    yield start
    for each in started:
        each.process.leave()


@pytest.fixture
def pass_time(monkeypatch):
    from runtime import clock

    def skip(seconds):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + seconds)

    return skip
