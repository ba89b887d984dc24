"""How soon the capture overlay is up, and how long the window's thread is busy with a 4K image.

Each is measured in a process of its own, with the real window, on a 4K X desktop.
"""

import json
import os
import statistics
import subprocess
import sys
import time

from settings.product import ROOT
from tests.harness.desktop import Desktop

_SCREEN = 3840, 2160
_ROUNDS = 9


def overlay() -> dict[str, float]:
    return _apart("overlay")


def stalls() -> dict[str, float]:
    return _apart("stalls")


def _apart(part: str) -> dict[str, float]:
    from tests.pictures.scenes import chart, set_wallpaper

    with Desktop(*_SCREEN) as desktop:
        set_wallpaper(desktop, chart(*_SCREEN))
        environment = os.environ | {"DISPLAY": desktop.name, "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": "xcb"}
        return json.loads(subprocess.check_output([sys.executable, "-m", __name__, part], env=environment, cwd=ROOT))


class _Bench:
    def __init__(self):
        from clients import timing
        from feedback_ui import application
        from inbox import calls
        from inbox.models import Caller, Request
        from inbox.processes import Registration
        from inbox.store import Store

        self.qt, self.store = application.start_qt(), Store()
        self._keeper = application.WindowController(self.store, Registration(self.store, "window"))
        self._asker = Registration(self.store, "server")
        call = calls.open_question(self.store, self._asker.id, Caller(timing.terminal(), str(ROOT)), Request("Look"))
        self.question = call.question
        self.window = self._keeper.start()
        sys.excepthook = sys.__excepthook__
        self.watch(self.window.refresh, self.window.isActiveWindow)

    def watch(self, action, is_done, linger=0.4):
        """Runs the event loop until `is_done()` and a little longer. Returns its longest turn, in milliseconds."""
        longest, last, ends = 0.0, time.perf_counter(), None
        deadline = last + 60
        action()
        while ends is None or last < ends:
            self.qt.processEvents()
            longest = max(longest, time.perf_counter() - last)
            time.sleep(0.0005)
            last = time.perf_counter()
            ends = ends or (last + linger if is_done() else None)
            if last > deadline:
                raise TimeoutError("the window did not get there")
        return longest * 1000

    def xdotool(self, words, is_done=lambda: True):
        """As `watch`, with real input."""
        with subprocess.Popen(["xdotool", *words.split()]) as hand:
            return self.watch(lambda: None, lambda: hand.poll() is not None and is_done())

    def in_front(self, kind):
        return type(self.qt.activeWindow()).__name__ == kind

    def pictures(self):

        return self.store.drafts.get(self.question).images


def _measure_overlay(bench):
    import mss
    from PySide6.QtCore import QTimer

    from feedback_ui.annotate.canvas import Canvas
    from feedback_ui.capture.flow import HIDING_MS

    painted, paint = [], Canvas.paintEvent

    def paint_and_note(canvas, event):
        paint(canvas, event)
        QTimer.singleShot(0, lambda: (bench.qt.sync(), painted.append(time.perf_counter())))  # once X has the pixels

    Canvas.paintEvent = paint_and_note
    ours, bare = [], []
    for _each in range(_ROUNDS):
        painted.clear()
        started = time.perf_counter()
        bench.watch(bench.window.pane.area.composer.capture, lambda: painted and bench.in_front("Overlay"), 0.1)
        ours.append((min(painted) - started) * 1000)
        bench.xdotool("key Escape", bench.window.isActiveWindow)
        started = time.perf_counter()
        with mss.MSS() as camera:
            camera.grab(camera.monitors[0])
            bare.append((time.perf_counter() - started) * 1000)
    return {
        "capture key to painted overlay, 4K (ms)": statistics.median(ours),
        "a bare mss grab (ms)": statistics.median(bare),
        "the wait for the window to hide (ms)": HIDING_MS,
        "target: twice the grab, plus the wait (ms)": 2 * statistics.median(bare) + HIDING_MS,
    }


def _measure_stalls(bench):
    from feedback_ui.reply.thumbnails import Thumbnail

    def drag(left, top, right, bottom):
        steps = (f"mousemove {left + (right - left) * n // 20} {top + (bottom - top) * n // 20}" for n in range(21))
        return f"mousemove {left} {top} mousedown 1 {' sleep 0.02 '.join(steps)} mouseup 1"

    def annotate(x, y):
        strokes = [f"key {tool} {drag(x, y + 60 * n, x + 500, y + 60 * n + 200)}" for n, tool in enumerate("bapr")]
        words = [f"key {tool} mousemove {x + at} {y - 50} click 1 key o k Return" for tool, at in (("t", 0), ("n", 99))]
        return max(map(bench.xdotool, strokes + words))

    figures = {"freezing the screen": bench.xdotool("key ctrl+shift+s", lambda: bench.in_front("Overlay"))}
    figures["dragging a region"] = bench.xdotool(drag(0, 0, *_SCREEN))
    figures["annotating it"] = annotate(600, 600)
    figures["attaching it"] = bench.xdotool("key Return", bench.pictures)
    (first,) = bench.pictures()
    thumbnail = next(each for each in bench.window.findChildren(Thumbnail) if each.picture)
    is_open = lambda: bench.in_front("Editor") and not bench.qt.activeWindow().canvas.image_size.isEmpty()  # noqa: E731
    figures["opening the editor"] = bench.watch(thumbnail.click, is_open)
    middle = bench.qt.activeWindow().geometry().center()
    figures["zooming"] = bench.xdotool("key --delay 80 plus plus plus minus ctrl+1 Next ctrl+0")
    figures["annotating in the editor"] = annotate(middle.x() - 300, middle.y() - 150)
    figures["replacing the picture"] = bench.xdotool("key Return", lambda: bench.pictures() not in ((), (first,)))
    return {f"longest stall, 4K image: {name} (ms)": figure for name, figure in figures.items()}


if __name__ == "__main__":
    print(json.dumps({"overlay": _measure_overlay, "stalls": _measure_stalls}[sys.argv[1]](_Bench())), flush=True)
    os._exit(0)  # as the window's process does
