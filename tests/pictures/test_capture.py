"""A real window, a real pointer and the pixels that the agent gets."""

import subprocess

import pytest
from PIL import Image, ImageChops

from settings import file, paths
from tests.harness.waiting import until
from tests.pictures.scenes import (
    BLACK,
    HINT,
    RED,
    colours,
    draft,
    drag,
    encoded,
    need,
    received,
    same,
    send,
    set_wallpaper,
    start_capture,
)


def attach_and_send(desktop, store, call):
    desktop.press("Return")
    until(lambda: draft(store).images)
    desktop.wait_for_window("shop")
    send(desktop, call)
    return received(call)


def test_a_region_is_dragged_annotated_and_returned(own_desktop, connect, store):
    desktop = own_desktop()
    call = connect().ask("Look at this")
    place = desktop.box(desktop.wait_for_window("shop"))
    start_capture(desktop)
    drag(desktop, 400, 200, 1200, 700)  # where the window was
    drag(desktop, 450, 250, 650, 350)
    desktop.press("r")
    drag(desktop, 900, 500, 1100, 600)
    desktop.press("n")
    drag(desktop, 800, 300)
    desktop.type("too small")
    desktop.press("Return", "Return")
    until(lambda: draft(store).images)
    assert desktop.box(desktop.wait_for_window("shop")) == place
    send(desktop, call)

    (image,) = received(call)
    expected = desktop.wallpaper.crop((400, 200, 1200, 700))
    assert colours(image.crop((60, 49, 240, 51))) == {RED}
    assert colours(image.crop((500, 300, 700, 400))) == {BLACK}
    assert image.getpixel((391, 100)) == RED
    for marked in ((47, 47, 253, 153), (500, 300, 700, 400), (385, 85, 415, 115)):
        expected.paste(image.crop(marked), marked)
    assert same(image, expected)
    assert "Pin 1: too small" in call.text()
    until(lambda: not list(paths.data_dir("originals").iterdir()))
    assert len(list(paths.data_dir("images").iterdir())) == 1


@pytest.mark.parametrize("scale", ["1", "1.25", "1.5"])
def test_two_monitors_at_any_scale(own_desktop, connect, store, scale):
    need({"xrandr": "x11-xserver-utils"})
    desktop = own_desktop(2401, 1000)
    for name, shape, output in (
        ("left", "1400/370x1000/265+0+0", "screen"),
        ("right", "1001/265x800/212+1400+100", "none"),
    ):
        subprocess.run(["xrandr", "--setmonitor", name, shape, output], check=True, capture_output=True)
    desktop.xdotool("mousemove", 300, 300)
    call = connect(env={"QT_SCALE_FACTOR": scale}).ask("Look at this")
    desktop.wait_for_window("shop")
    start_capture(desktop, screens=2)
    desktop.xdotool("mousemove", 2000, 500)
    desktop.press("Return", "Return")
    until(lambda: draft(store).images)
    desktop.wait_for_window("shop")

    start_capture(desktop, screens=2)
    drag(desktop, 1500, 300, 1700, 400)
    drag(desktop, 101, 203, 1500, 607)  # replaces that region, and ends at its screen's edge
    desktop.press("Return")
    until(lambda: len(draft(store).images) == 2)
    desktop.wait_for_window("shop")
    send(desktop, call)
    whole, region = received(call)
    assert same(whole, desktop.wallpaper.crop((1400, 100, 2401, 900)))
    assert same(region, desktop.wallpaper.crop((101, 203, 1400, 607)))


def test_the_delay_lets_the_screen_change_first(own_desktop, connect, store):
    desktop = own_desktop(1000, 800)
    file.put(("images", "capture_delay"), 2)
    call = connect().ask("Look at this")
    desktop.wait_for_window("shop")
    desktop.press("ctrl+shift+s")
    until(lambda: not desktop.windows())
    with pytest.raises(TimeoutError):
        desktop.wait_for_window("Capture", seconds=0.6)
    set_wallpaper(desktop, Image.new("RGB", desktop.size, "teal"))
    desktop.wait_for_window("Capture")
    desktop.press("Return")
    assert colours(attach_and_send(desktop, store, call)[0]) == {(0, 128, 128)}


def test_a_cancel_and_an_empty_grab_bring_back_the_window_and_the_draft(own_desktop, connect, store):
    desktop = own_desktop()
    call = connect().ask("Look at this")
    desktop.wait_for_window("shop")
    desktop.type("one ")
    start_capture(desktop)
    drag(desktop, 100, 100, 500, 400)
    desktop.press("Escape")
    desktop.wait_for_window("shop")
    desktop.type("two ")

    set_wallpaper(desktop, Image.new("RGB", desktop.size, "black"))
    desktop.press("ctrl+shift+s")
    until(lambda: not desktop.windows())
    window = desktop.wait_for_window("shop")
    until(lambda: HINT in colours(desktop.screenshot(window)))
    desktop.type("three")
    send(desktop, call)
    assert call.text().endswith("one two three")
    assert not call.images()
    assert not list(paths.data_dir("originals").iterdir())


def test_one_escape_does_not_throw_away_marks(own_desktop, connect, store):
    desktop = own_desktop()
    call = connect().ask("Look at this")
    desktop.wait_for_window("shop")
    start_capture(desktop)
    drag(desktop, 100, 100, 500, 400)
    drag(desktop, 150, 150, 300, 300)
    desktop.press("Escape")
    assert RED in colours(attach_and_send(desktop, store, call)[0])


def test_what_lies_under_the_toolbar_can_be_redacted(own_desktop, connect, store):
    desktop = own_desktop(1000, 800)
    call = connect().ask("Look at this")
    desktop.wait_for_window("shop")
    start_capture(desktop)
    desktop.press("Return", "r")
    until(lambda: colours(desktop.screenshot().crop((690, 770, 710, 775))) == {(255, 255, 255)})
    drag(desktop, 700, 772, 700, 300)
    drag(desktop, 600, 750, 700, 780)
    assert colours(attach_and_send(desktop, store, call)[0].crop((600, 750, 700, 780))) == {BLACK}


def test_a_pasted_picture_is_redacted_and_its_first_file_goes(own_desktop, connect, store):
    desktop, secret = own_desktop(), (1, 254, 3)
    picture = Image.new("RGB", (600, 400), "white")
    picture.paste(secret, (280, 180, 320, 220))
    desktop.copy(encoded(picture), "image/png")
    call = connect().ask("Look at this")
    desktop.wait_for_window("shop")
    desktop.press("ctrl+v")
    until(lambda: draft(store).images)

    def secret_on_screen(least):
        apart = ImageChops.difference(desktop.screenshot(), Image.new("RGB", desktop.size, secret))
        mask = apart.convert("L").point(lambda value: value == 0)
        return mask.histogram()[1] >= least and mask.getbbox()

    left, top, _right, _bottom = until(lambda: secret_on_screen(1))
    desktop.click(left, top)
    desktop.wait_for_window("Pasted image")
    left, top, right, bottom = until(lambda: secret_on_screen(1600))
    desktop.press("r")
    drag(desktop, left - 60, top - 60, right + 60, bottom + 60)
    desktop.press("Escape")
    until(lambda: draft(store).images[0].marks)
    desktop.wait_for_window("shop")
    send(desktop, call)
    assert colours(received(call)[0]) == {BLACK, (255, 255, 255)}
    assert len(list(paths.data_dir("images").iterdir())) == 1
