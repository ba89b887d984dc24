"""Many real servers ask and are answered while some are killed: `python -m tests.harness.faults SERVERS QUESTIONS`."""

import collections
import contextlib
import os
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from inbox import actions, processes
from inbox.models import Refused, Reply
from inbox.store import Store
from tests.harness.wire import Wire


def run(servers, count, folder, seed=0):
    """Returns the number of kills, and of each kind of fault."""
    chance, finished, tally = random.Random(seed), threading.Event(), collections.Counter()
    wires, received, written = {}, collections.defaultdict(list), collections.defaultdict(set)

    def agent(number):
        """Asks until it has an answer; after a kill it starts anew and asks the same again."""
        wire = None
        for title in (f"q{each}." for each in range(number, count, servers)):
            arguments = {"message": title}
            while not received[title]:
                try:
                    wire = wires[number] = wire or Wire(cwd=folder, env={"HANDRAISE_SOFT_TIMEOUT": "0.3"})
                    text = wire.ask(**arguments).text(120)
                except OSError:
                    wire, arguments = wire and wire.close(), {"message": title}
                    continue
                if token := re.search(r'resume="(.+?)"', text):
                    arguments = {"resume": token[1]}
                elif text.startswith("[answered]"):
                    received[title].append(text.rpartition("\n")[2])
                    with contextlib.suppress(OSError):  # and as a confused model would, once more
                        if "resume" in arguments and (again := wire.ask(**arguments).text(120)).startswith(
                            "[answered]"
                        ):
                            received[title].append(again.rpartition("\n")[2])
                else:
                    tally["errors"] += 1
        return wire and wire.close()

    def person():
        """Types, and sends on a later look. A draft that has come back is confirmed as it is."""
        with Store() as store:
            while not finished.wait(0.02):
                processes.forget_dead(store)
                for question in store.questions.listed():
                    if question.status.is_open and chance.random() < 0.2:
                        with contextlib.suppress(Refused), store.write():
                            if (draft := store.drafts.get(question.id)).is_empty:
                                written[question.title].add(text := f"{question.title}{chance.random()}")
                                store.drafts.put(question.id, Reply(text))
                            else:
                                actions.submit(store, question.id, draft, "window")

    def killer():
        answered = 0
        while not finished.wait(0.01):
            if (now := sum(map(bool, list(received.values())))) >= answered + 8:
                answered = now
                time.sleep(chance.random() * 0.05)
                chance.choice(list(wires.values())).process.kill()
                tally["kills"] += 1

    with ThreadPoolExecutor(servers + 2) as pool:
        others = [pool.submit(person), pool.submit(killer)]
        try:
            list(pool.map(agent, range(servers)))
        finally:
            finished.set()
        for each in others:
            each.result()
    for title in (f"q{each}." for each in range(count)):
        tally["lost"] += not written[title] <= set(received[title])  # so also if the person had to type it anew
        tally["misrouted"] += not set(received[title]) <= written[title]
    times = collections.Counter(text for texts in received.values() for text in texts)
    tally["delivered twice"] = sum(each > 1 for each in times.values())
    return dict(tally)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HANDRAISE_HOME=home, DISPLAY=":none")
        with Store() as own:
            stand_in = processes.Registration(own, "window")
            print(run(int(sys.argv[1]), int(sys.argv[2]), home))
            stand_in.leave()
