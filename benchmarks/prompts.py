"""What a client's own dialogs cost, with real terminal UIs. It starts network namespaces of its own."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from inbox import processes
from inbox.store import Store
from install import targets
from settings import file
from settings.product import own_command
from tests.harness.terminal import Terminal
from tests.harness.waiting import until
from tests.install.test_real_terminals import ASKS, RELAYED, VARIABLES, ask_to_run

_ROUNDS, _TOOL_CALLS = 7, 30
_SOFT_TIMEOUT, _TIMEOUTS_IN_AN_HOUR = 0.2, 33  # at Claude Code's 110 s
# Inside the client's network, so that its doorbell rings. The clock is the same in all processes.
_ALLOW = """
import sys, time
from inbox import actions; from inbox.models import Reply; from inbox.store import Store
with Store() as store:
    for line in sys.stdin:
        started = time.time()
        actions.take(store, int(line), "send", "window", Reply(ticked=(0,)))
        print(started, flush=True)
"""


def measure():
    figures = {}
    for name in RELAYED:
        added, without = (_session(name, with_prompts) for with_prompts in (True, False))
        added["a tool call, with (ms)"], added["and without (ms)"] = added.pop("tool"), without["tool"]
        figures |= {f"{name}: {label}": value for label, value in added.items()}
    return figures


def _session(name, with_prompts):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home, project = Path(folder, "home"), Path(folder, "shop")
        home.mkdir(), project.mkdir(), (project / "a.txt").write_text("a")
        os.environ.update(HOME=str(home), HANDRAISE_HOME=str(home / "handraise"))
        file.put(("update", "check"), False), file.put(("prompts", "grace"), 3_600)
        subprocess.run(
            own_command("install", "--client", name, *["--no-prompts"] * (not with_prompts)),
            check=True,
            capture_output=True,
        )
        config = targets.select([name], None)[0].config
        config.write_text(config.read_text().replace('"86340"', f'"{_SOFT_TIMEOUT}"'))
        terminal = Terminal(
            name, home, project, DISPLAY=":none", HANDRAISE_SOFT_TIMEOUT=str(_SOFT_TIMEOUT), **VARIABLES
        )
        try:
            with Store() as store:
                window = processes.Registration(store, "window")  # a stand-in, so that calls wait
                terminal.ready()
                terminal.type("Tidy the shop")
                prompt, tool = _tool_calls(terminal, terminal.prompt(), project)
                figures = {"tool": tool} | (_dialogs(terminal, prompt, store, project) if with_prompts else {})
                window.leave()
                return figures
        finally:
            terminal.close()


def _tool_calls(terminal, prompt, project):
    """The median time from the model's call of a quick tool to its next request."""
    times = []
    for number in range(_TOOL_CALLS):
        (path := project / f"{number}.txt").write_text("a")
        tool, arguments = {
            "claude-code": ("Read", {"file_path": str(path)}),
            "codex": ("update_plan", {"plan": [{"step": path.name, "status": "pending"}]}),
            "opencode": ("read", {"filePath": str(path)}),
        }[terminal.name]
        started = time.perf_counter()
        prompt.call(tool, **arguments)
        prompt = terminal.prompt()
        times.append((time.perf_counter() - started) * 1000)
    return prompt, statistics.median(times)


def _dialogs(terminal, prompt, store, project):
    listed, taken, pipes = [], [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(terminal.inside(sys.executable, "-c", _ALLOW), **pipes) as person:
        for number in range(_ROUNDS):
            ask_to_run(terminal.name, prompt, number)
            until(lambda: ASKS[terminal.name] in terminal.screen(), pause=0.002)
            on_screen, (asked,) = time.time(), until(store.questions.unfinished)
            listed.append((asked.asked_at - on_screen) * 1000)
            time.sleep(0.5)
            print(asked.id, file=person.stdin, flush=True)
            sent = json.loads(person.stdout.readline())
            prompt = terminal.prompt()
            taken.append(((project / f"made{number}").stat().st_mtime - sent) * 1000)
            until(lambda: ASKS[terminal.name] not in terminal.screen() and not store.questions.unfinished())
    (relay,) = processes.running(store, "relay")
    return {
        "the row, after the terminal's dialog (ms)": statistics.median(listed),
        "Send to the command having run (ms)": statistics.median(taken),
        "model requests in an hour's wait": _requests_while_waiting(terminal, prompt),
        "the relay's memory (MB)": psutil.Process(relay.pid).memory_full_info().pss / 1e6,
    }


def _requests_while_waiting(terminal, prompt):
    """Over as many soft timeouts as an hour has, with a model that does as each result says."""
    prompt.call("interactive_feedback", message="Which port?")
    count, end = 0, time.monotonic() + _SOFT_TIMEOUT * _TIMEOUTS_IN_AN_HOUR
    while time.monotonic() < end:
        if terminal.has_prompted:
            count, prompt = count + 1, terminal.prompt()
            if "end your turn" in prompt.news.lower():
                prompt.say("I will wait.")
            else:
                prompt.call("interactive_feedback", resume=re.search(r'resume="([^"]+)"', prompt.news)[1])
        time.sleep(0.01)
    return count
