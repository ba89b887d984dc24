import contextlib
import os
import subprocess
import tempfile

import pytest

from tests.harness.desktop import Desktop
from tests.pictures.scenes import chart, need, set_wallpaper, stop

# No service directories: the bus starts nothing by itself, so a test knows all that runs.
_BUS = """<busconfig><type>session</type><listen>unix:dir={folder}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@pytest.fixture
def own_desktop(home, monkeypatch):
    """Makes a desktop of this test's own, with the chart as its wallpaper."""
    need({"Xvfb": "xvfb", "openbox": "openbox", "xdotool": "xdotool", "xclip": "xclip"})
    with contextlib.ExitStack() as stack:

        def make(width=1600, height=1000):
            desktop = stack.enter_context(Desktop(width, height))
            desktop.wallpaper = chart(width, height)
            set_wallpaper(desktop, desktop.wallpaper)
            monkeypatch.setenv("DISPLAY", desktop.name)
            return desktop

        yield make


@pytest.fixture
def launch(home):
    """Starts a program, and ends it after the test."""
    with contextlib.ExitStack() as stack:

        def start(*command, **options):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen(command, **quiet | options))
            stack.callback(stop, process)
            return process

        yield start


@pytest.fixture
def session_bus(home, launch, monkeypatch):
    """A private D-Bus session and runtime folder. Returns a function that tells whether a name is on the bus."""
    need({"dbus-daemon": "dbus", "dbus-send": "dbus"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # short: a socket's path has a limit
        (home / "bus.conf").write_text(_BUS.format(folder=folder))
        bus = launch("dbus-daemon", f"--config-file={home / 'bus.conf'}", "--print-address", stdout=subprocess.PIPE)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", os.fsdecode(bus.stdout.readline().strip()))
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        listing = ["dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]
        yield lambda name: f'"{name}"' in subprocess.check_output(listing, text=True)
