"""Capture through the desktop portal: the real one under headless sway, and a scripted one for its other answers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.harness.waiting import until
from tests.pictures import portal
from tests.pictures.scenes import HINT, chart, colours, draft, need, opened, received, same, send

_PORTAL = "org.freedesktop.portal.Desktop"
_LEFT_BEHIND = Path("/tmp/out.png")  # where xdg-desktop-portal-wlr puts every screenshot


def sway(*words):
    return json.loads(subprocess.check_output(["swaymsg", "--raw", *words]))


def windows(node=None):
    node = node or sway("-t", "get_tree")
    children = node["nodes"] + node["floating_nodes"]
    return [node] if node.get("pid") else [window for child in children for window in windows(child)]


def wait_for_focus(title):
    until(lambda: any(title in (window["name"] or "") and window["focused"] for window in windows()))


def press(*arguments):
    subprocess.run(["wtype", "-s", "150", *arguments], check=True)  # the pause lets the new keyboard be announced


def as_on_screen():
    return opened(subprocess.check_output(["grim", "-t", "ppm", "-"]))


@pytest.fixture
def compositor(session_bus, launch, monkeypatch):
    """Two outputs side by side, with the chart as their wallpapers, and the real portal."""
    programs = {"sway": "sway", "swaybg": "swaybg", "grim": "grim", "wtype": "wtype", "pipewire": "pipewire"}
    # The portal offers screenshots only where a backend that can ask for permission, as GTK's can, is installed.
    portals = ("xdg-desktop-portal", "xdg-desktop-portal-wlr", "xdg-desktop-portal-gtk")
    need(programs | {f"/usr/libexec/{name}": name for name in portals})
    folder = Path(os.environ["XDG_RUNTIME_DIR"])
    wallpaper = chart(2000, 800)
    wallpaper.crop((0, 0, 1200, 800)).save(folder / "1.png")
    wallpaper.crop((1200, 0, 2000, 800)).save(folder / "2.png")
    (folder / "config").write_text(
        "xwayland disable\n"
        f"output HEADLESS-1 resolution 1200x800 position 0 0 bg {folder}/1.png stretch\n"
        f"output HEADLESS-2 resolution 800x800 position 1200 0 bg {folder}/2.png stretch\n"
    )
    user = {}
    if os.getuid() == 0:  # sway refuses to run as root
        user = {"user": "nobody", "group": "nogroup"}
        folder.chmod(0o777)
    headless = {"WLR_BACKENDS": "headless", "WLR_HEADLESS_OUTPUTS": "2", "WLR_RENDERER": "pixman"}
    launch("sway", "-c", folder / "config", env={"PATH": "/usr/bin", "XDG_RUNTIME_DIR": str(folder)} | headless, **user)
    monkeypatch.setenv("SWAYSOCK", str(until(lambda: next(folder.glob("sway-ipc.*"), None))))
    monkeypatch.setenv("WAYLAND_DISPLAY", until(lambda: next(folder.glob("wayland-?"), None)).name)
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "sway")
    until(lambda: same(as_on_screen(), wallpaper))
    launch("wtype", "-s", "600000")  # a keyboard that stays, so that windows keep the focus between keys
    launch("pipewire")
    until((folder / "pipewire-0").exists)
    launch("/usr/libexec/xdg-desktop-portal-wlr")
    until(lambda: session_bus("org.freedesktop.impl.portal.desktop.wlr"))
    launch("/usr/libexec/xdg-desktop-portal")
    until(lambda: session_bus(_PORTAL))
    return wallpaper


def test_the_real_portal_under_sway(compositor, connect, store):
    call = connect().ask("Look at this")
    wait_for_focus("shop")
    press("-M", "ctrl", "-M", "shift", "-k", "s", "-m", "shift", "-m", "ctrl")
    until(lambda: [window["fullscreen_mode"] for window in windows()] == [1, 1])
    assert not _LEFT_BEHIND.exists()
    sway("focus", "output", "HEADLESS-2")
    wait_for_focus("Capture")
    # From the middle of the second output: five steps to the right, and two down.
    press(*(word for key in ("space", *["Right"] * 5, "Down", "Down", "space", "Return") for word in ("-k", key)))
    until(lambda: draft(store).images)
    wait_for_focus("shop")
    until(lambda: call.done() or press("-M", "ctrl", "-k", "Return", "-m", "ctrl"))
    assert same(received(call)[0], compositor.crop((1600, 400, 1660, 424)))


@pytest.fixture
def scripted(own_desktop, session_bus, launch, connect, home):
    """Starts a capture in a window on X in a Wayland session, as under XWayland."""

    def start(*answers, shot=None):
        desktop, path, server = own_desktop(1000, 800), home / "截图 1.png", None
        (shot or chart(300, 100)).save(path)
        if answers:
            server = launch(sys.executable, portal.__file__, path, *answers, stdout=subprocess.PIPE, text=True)
            until(lambda: session_bus(_PORTAL))
        call = connect(env={"WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"}).ask("Look at this")
        desktop.activate("shop")  # under Wayland the window does not ask for the keyboard
        desktop.type("kept")
        desktop.press("ctrl+shift+s")
        until(lambda: not desktop.windows())
        return desktop, call, path, server

    return start


def test_after_a_refusal_the_desktops_own_picker_is_used(scripted, store):
    desktop, call, path, server = scripted("refuse", "take")
    desktop.wait_for_window("Screenshot")
    assert [server.stdout.readline() for _each in range(2)] == ["silent\n", "interactive\n"]
    assert not path.exists()
    desktop.press("Return")
    until(lambda: draft(store).images)
    desktop.wait_for_window("shop")
    send(desktop, call)
    assert same(received(call)[0], chart(300, 100))


@pytest.mark.parametrize(
    "answers", [(), ("cancel",), ("refuse", "refuse"), ("take",)], ids=["no portal", "denied", "refused", "empty"]
)
def test_a_failure_gives_a_hint_and_the_draft_back(scripted, answers):
    desktop, call, _path, _server = scripted(*answers, shot=Image.new("RGB", (1000, 800)))
    window = desktop.wait_for_window("shop")
    until(lambda: HINT in colours(desktop.screenshot(window)))
    send(desktop, call)
    assert (call.text().endswith("kept"), call.images()) == (True, [])
