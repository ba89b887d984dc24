"""Real servers ask and are answered, while they, the window and the web server are killed and calls are cancelled.

Run it with `python -m tests.harness.faults SERVERS QUESTIONS`.
"""

import collections
import concurrent.futures
import contextlib
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time

import httpx

from inbox import actions, processes
from inbox.models import Refused, Reply
from inbox.store import Store
from settings import file
from tests.harness.desktop import Desktop
from tests.harness.wire import Wire
from tests.web.harness import Served

_WORDS = re.compile(r"<q\d+\.[^>]+>")


class Agent:
    """Asks until it has an answer. After a kill it starts anew and asks the same again."""

    def __init__(self, run, number):
        self.run, self.wire, self.title = run, None, None
        self.meta = {"threadId": f"chat {number}"} if number % 2 else None
        self._stirred = threading.Event()

    def ask_all(self, titles):
        for self.title in titles:
            arguments = {"message": self.title}
            while not self.run.received[self.title]:
                try:
                    text = self._call(arguments)
                except OSError:
                    self.wire, arguments = self.wire and self.wire.close(), {"message": self.title}
                    continue
                if token := re.search(r'resume="(.+?)"', text):
                    arguments = {"resume": token[1]}
                elif text and not text.startswith("[answered]"):
                    self.run.errors.append(text)
                    arguments = {"message": self.title}
            with contextlib.suppress(OSError):  # and as a confused model would, once more
                if "resume" in arguments:
                    self._call(arguments, may_cancel=False)
        return self.wire and self.wire.close()

    def cancel_now(self):
        self._stirred.set()

    def _call(self, arguments, may_cancel=True):
        """The result's text, or "" if the call was cancelled: a client then drops whatever still comes."""
        self.wire = self.wire or Wire(cwd=self.run.folder, env={"HANDRAISE_SOFT_TIMEOUT": "0.3"})
        stirred = self._stirred = threading.Event()
        (call := self.wire.ask(**arguments, meta=self.meta)).add_done_callback(lambda _call: stirred.set())
        if may_cancel and stirred.wait(120) and not call.done():
            with self.run.between_kills:  # a server that dies with the cancel unread can never learn of it
                if self.wire.process.poll() is None:
                    self.wire.cancel(call)
                    self.wire.request("ping").result(120)
                    self.run.tally["crossed cancels" if call.done() else "cancels"] += 1
                    return ""
        self.run.received[self.title] += _WORDS.findall(text := call.text(120))
        return text


class Run:
    def __init__(self, servers, folder, served, seed):
        self.folder, self.served, self.chance = folder, served, random.Random(seed)
        self.finished, self.between_kills, self.tally = threading.Event(), threading.Lock(), collections.Counter()
        self.received, self.written = collections.defaultdict(list), collections.defaultdict(set)
        self.errors = []
        self.agents = [Agent(self, number) for number in range(servers)]

    def answer(self):
        """Type, and send on a later look. A draft that has come back is confirmed as it is."""
        with Store() as store:
            while not self.finished.wait(0.02):
                processes.forget_dead(store)
                for question in store.questions.listed():
                    if question.status.is_open and self.chance.random() < 0.2:
                        with contextlib.suppress(Refused, httpx.TransportError):
                            self._type_or_send(store, question)

    def _type_or_send(self, store, question):
        with store.write():
            if not store.questions.get(question.id).status.is_open:
                return
            if (draft := store.drafts.get(question.id)).is_empty:
                self.written[question.title].add(text := f"<{question.title}{self.chance.random()}>")
                store.drafts.put(question.id, Reply(text))
                return
        if self.chance.random() < 0.5:
            self.served.http.post(f"/api/questions/{question.id}/answer", json={"reply": {"text": draft.text}})
        else:
            actions.submit(store, question.id, draft, "window")
        if self.chance.random() < 0.5:
            time.sleep(self.chance.random() * 0.002)
            for agent in self.agents:
                if agent.title == question.title:
                    agent.cancel_now()

    def kill(self):
        answered = 0
        with Store() as store:
            while not self.finished.wait(0.01):
                if (now := sum(map(bool, list(self.received.values())))) >= answered + 8:
                    answered = now
                    time.sleep(self.chance.random() * 0.05)
                    self._kill_one(store, self.tally["turns"] % 5)
                    self.tally["turns"] += 1

    def _kill_one(self, store, turn):
        if turn == 1:
            self.served.end(kill=True)
            self.served.start()
            self.tally["web servers killed"] += 1
        elif turn == 3 and processes.running(store, "window"):  # one of ours: the run has a home of its own
            os.kill(
                store.db.value("SELECT pid FROM processes WHERE role = 'window' ORDER BY rowid DESC"), signal.SIGKILL
            )
            self.tally["windows killed"] += 1
        if wire := self.chance.choice(self.agents).wire:
            with self.between_kills:
                wire.process.kill()
                wire.process.wait()
            self.tally["servers killed"] += 1


def run(servers, count, folder, seed=0):
    """Returns how often each thing was done to them, and the number of each kind of fault."""
    titles = [f"q{each}." for each in range(count)]
    with Served() as served, concurrent.futures.ThreadPoolExecutor(servers + 2) as pool:
        state = Run(servers, folder, served, seed)
        others = [pool.submit(state.answer), pool.submit(state.kill)]
        asking = [pool.submit(agent.ask_all, titles[number::servers]) for number, agent in enumerate(state.agents)]
        try:
            for each in asking:
                each.result()
        finally:
            state.finished.set()
        for each in others:
            each.result()
    received, written = state.received, state.written
    times = collections.Counter(text for texts in received.values() for text in texts)
    faults = {
        "lost": sum(not written[title] <= set(received[title]) for title in titles),  # or it had to be typed anew
        "misrouted": sum(not set(received[title]) <= written[title] for title in titles),
        "delivered twice": sum(each > 1 for each in times.values()),
        "errors": state.errors,
    }
    del state.tally["turns"]
    return dict(state.tally), faults


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Desktop() as desktop:
        os.environ.update(HANDRAISE_HOME=home, DISPLAY=desktop.name)
        file.put(("update", "check"), False)
        file.put(("web", "port"), 0)
        print(*run(int(sys.argv[1]), int(sys.argv[2]), home), sep="\n")
        with Store() as own:
            processes.ask_to_stop(own, "window")
