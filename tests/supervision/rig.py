"""A reviewer command that the test plays, and short ways to set supervision up."""

import json
import socket
import subprocess
import sys

import psutil

from settings import file
from supervisor import policy
from supervisor.checks import runs
from tests.harness.waiting import until

# Hands its prompt to the test, and does what it is told. It has a child that left its process group.
_RELAY = """
import json, os, socket, subprocess, sys
child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(300)"], start_new_session=True)
link = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).makefile("rw")
print(json.dumps([sys.stdin.read(), os.getcwd(), dict(os.environ), [os.getpid(), child.pid]]), file=link, flush=True)
exec(json.loads(link.readline()))
"""


class Review:
    def __init__(self, connection):
        self.connection = connection
        with connection.makefile(encoding="utf-8") as lines:
            self.prompt, self.folder, self.variables, self.pids = json.loads(lines.readline())

    def do(self, code):
        self.connection.sendall(json.dumps(code).encode() + b"\n")

    def say(self, verdict, instruction=""):
        self.do(f"print({json.dumps({'verdict': verdict, 'instruction': instruction})!r})")


class PlayedReviewer:
    def __enter__(self):
        self._listener, self.reviews = socket.create_server(("127.0.0.1", 0)), []
        self._listener.settimeout(40)
        configure(command=python(_RELAY, str(self._listener.getsockname()[1])))
        return self

    def next(self):
        self.reviews.append(Review(self._listener.accept()[0]))
        return self.reviews[-1]

    def __exit__(self, *exception):
        for each in (self._listener, *(review.connection for review in self.reviews)):
            each.close()


def python(code, *arguments):
    return [sys.executable, "-S", "-X", "utf8", "-c", code, *arguments]


def configure(**values):
    for name, value in values.items():
        file.put(("supervisor", name), value)


def set_checks(project, **checks):
    """Each is Python code, or a table of the check's settings."""
    tables = ({"command": python(each)} if isinstance(each, str) else each for each in checks.values())
    policy.put(str(project), "checks", [{"name": name} | table for name, table in zip(checks, tables, strict=True)])


def last_run(store, project, position=0):
    return runs.latest(store, policy.of(str(project)))[position]


def notice(store):
    """Why the newest question came to the person, once it has."""
    found = until(lambda: (listed := store.questions.listed()) and listed[-1].notice and listed[-1], 40)
    assert found.for_person and found.status == "waiting"
    return found.notice


def have_ended(pids):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return until(lambda: not any(map(is_alive, pids)))


def commit(project):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *arguments], cwd=project, check=True)
