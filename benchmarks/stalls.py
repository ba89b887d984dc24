"""The longest time for which the window's thread is busy, on large inputs. It runs in a process of its own."""

import json
import subprocess
import sys
import time

from benchmarks.rig import Product
from clients import timing
from inbox import calls
from inbox.models import Caller, Request
from inbox.processes import Registration
from inbox.store import Store
from settings.product import ROOT
from tests.harness import samples


def measure(product: Product) -> dict[str, float]:
    samples.fill_history(product.store, [str(product.project)], 200)
    command = [sys.executable, "-m", __name__, str(product.project)]
    return json.loads(subprocess.check_output(command, env=product.environment, cwd=ROOT))


def main(project: str) -> None:
    from PySide6.QtCore import QEventLoop

    from feedback_ui import application

    qt, store = application.start_qt(), Store()
    controller = application.WindowController(store, Registration(store, "window"))
    window = controller.start()
    sys.excepthook = sys.__excepthook__
    asker, figures = Registration(store, "server"), {}

    def watch(name, action, is_done):
        longest, last, quiet_from = 0.0, time.perf_counter(), None
        action()
        while quiet_from is None or last - quiet_from < 0.5:
            qt.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
            longest = max(longest, time.perf_counter() - last)
            time.sleep(0.001)
            last = time.perf_counter()
            quiet_from = (quiet_from or last) if is_done() else None
        figures[f"longest stall, {name} (ms)"] = longest * 1000

    def ask(request):
        call = calls.open_question(store, asker.id, Caller(timing.terminal(), project), request)
        watch("", window.refresh, lambda: True)
        return lambda: window.browse(call.question)

    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments], cwd=project, check=True
        )

    for version in "ab":
        with open(f"{project}/big.py", "w") as file:  # noqa: PTH123
            file.writelines(f"value_{number} = compute('{version}', {number})\n" for number in range(5_000))
        if version == "a":
            git("init", "-q"), git("add", "."), git("commit", "-qm", "a")
    view = window.pane.message
    ask(Request("Look", files=("big.py",)))
    watch("a diff of 10,000 lines", lambda: view.toggle_file(0), lambda: view.document().blockCount() > 10_000)
    watch("widening the window on it", lambda: window.resize(900, 700), lambda: True)
    for name, message in {
        "a report of 100 kB": samples.report(100_000),
        "a word of 200 kB": "x" * 200_000,
        "a table of 5,000 rows": "a|b\n-|-\n" + "one|two words\n" * 5_000,
        "a report of 2 MB": samples.report(1_990_000),
    }.items():
        watch(name, ask(Request(message + "\n\nTHE END")), lambda: view.document().lastBlock().text() == "THE END")
    watch("leaving it for another question", ask(Request("Next")), lambda: True)
    watch("200 options", ask(Request("Pick", options=tuple(f"Option {number}" for number in range(200)))), lambda: True)
    watch(
        "the first page of history",
        lambda: window.pane.show_history(True),
        lambda: window.pane.history.view.is_complete,
    )
    del figures["longest stall,  (ms)"]
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1])
