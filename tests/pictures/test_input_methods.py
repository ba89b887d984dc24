"""Chinese, typed as pinyin through the real fcitx5 and ibus."""

import os
import subprocess

import pytest

from tests.harness.waiting import until
from tests.pictures.scenes import draft, drag, need, send, start_capture

_FCITX_PROFILE = """[Groups/0]
Name=Default
Default Layout=us
DefaultIM=pinyin
[Groups/0/Items/0]
Name=keyboard-us
[Groups/0/Items/1]
Name=pinyin
[GroupOrder]
0=Default
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def start_fcitx(home, launch, on_bus):
    need({"fcitx5": "fcitx5", "/usr/share/fcitx5/addon/pinyin.conf": "fcitx5-chinese-addons"})
    (folder := home / ".config/fcitx5").mkdir(parents=True)
    (folder / "profile").write_text(_FCITX_PROFILE)
    (folder / "config").write_text("[Behavior]\nActiveByDefault=True\n")
    launch("fcitx5", "--disable=cloudpinyin,wayland,notificationitem")
    until(lambda: on_bus("org.freedesktop.portal.IBus"))
    return lambda: output("fcitx5-remote", "-n") == "pinyin"


def start_ibus(home, launch, on_bus):
    need({"ibus-daemon": "ibus", "/usr/libexec/ibus-engine-libpinyin": "ibus-libpinyin"})
    options = ("--panel=disable", "--emoji-extension=disable", "--config=/usr/libexec/ibus-memconf")
    launch("ibus-daemon", *options, env=os.environ | {"GSETTINGS_BACKEND": "memory"})
    until(lambda: "libpinyin" in output("ibus", "list-engine"))
    return lambda: output("ibus", "engine") == "libpinyin" or bool(output("ibus", "engine", "libpinyin"))


@pytest.mark.parametrize(
    ("start", "variables"),
    [
        (start_fcitx, {"QT_IM_MODULE": "fcitx", "PATH": ""}),  # with no ibus-daemon to be found
        (start_fcitx, {"XMODIFIERS": "@im=fcitx"}),
        (start_ibus, {"QT_IM_MODULE": "ibus"}),
        (start_ibus, {"XMODIFIERS": "@im=ibus"}),
    ],
    ids=["fcitx5", "fcitx5 by XMODIFIERS", "ibus", "ibus by XMODIFIERS"],
)
def test_chinese_in_the_reply_and_on_a_pin(own_desktop, session_bus, launch, connect, store, home, start, variables):
    desktop = own_desktop()
    is_ready = start(home, launch, session_bus)
    call = connect(env=variables).ask("Look at this")
    desktop.wait_for_window("shop")

    def compose():
        """Esc drops a composition, Enter keeps its letters, and Space takes its first candidate."""
        until(is_ready)
        desktop.xdotool("key", "--delay", 40, *"ni", "Escape", *"hao", "Return", *"zhongwen", "space")

    compose()
    until(lambda: draft(store).text == "hao中文")
    start_capture(desktop)
    drag(desktop, 200, 200, 900, 600)
    desktop.press("n")
    drag(desktop, 400, 400)
    compose()
    desktop.xdotool("key", "--delay", 100, "Return", "Return")
    until(lambda: draft(store).images)
    desktop.wait_for_window("shop")
    assert not call.done()
    send(desktop, call)
    assert "Text:\nhao中文\n" in call.text()
    assert call.text().endswith("Pin 1: hao中文")
