"""Pictures whose pixels tell where they come from, and what the tests of whole desktops share."""

import base64
import glob
import io
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageChops

from tests.harness.inbox import question_titled
from tests.harness.waiting import until

RED, BLACK, HINT = (224, 45, 45), (0, 0, 0), (201, 47, 52)  # the last is the colour of a hint


def chart(width, height):
    """No two places look alike, neighbours differ, and no pixel is black or the colour of a mark."""
    across = Image.frombytes("L", (width, 1), bytes(x * 5 % 251 for x in range(width)))
    down = Image.frombytes("L", (1, height), bytes(y * 5 % 241 for y in range(height)))
    blue = Image.linear_gradient("L").rotate(90).point(lambda value: 100 + value // 2)
    return Image.merge("RGB", [band.resize((width, height), Image.Resampling.NEAREST) for band in (across, down, blue)])


def same(one, other):
    return one.size == other.size and not ImageChops.difference(one.convert("RGB"), other.convert("RGB")).getbbox()


def colours(image):
    return {colour for _count, colour in image.convert("RGB").getcolors(image.width * image.height)}


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def opened(data):
    image = Image.open(io.BytesIO(data))
    image.load()
    return image


def received(call):
    return [opened(base64.b64decode(block["data"])) for block in call.images()]


def draft(store):
    return store.drafts.get(question_titled(store, "Look").id)


def need(packages):
    """`packages` maps a program or a file to the Debian package that has it."""
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    if missing := [package for name, package in packages.items() if not (shutil.which(name) or glob.glob(name))]:  # noqa: PTH207
        pytest.fail(f"needs these Debian packages: {' '.join(missing)}")


def set_wallpaper(desktop, image):
    pixmap = desktop.root.create_pixmap(*image.size, 24)
    pixmap.put_pil_image(pixmap.create_gc(), 0, 0, image)
    desktop.root.change_attributes(background_pixmap=pixmap)
    desktop.root.clear_area()
    desktop.x.sync()


def start_capture(desktop, screens=1):
    """Returns when every screen is frozen."""
    desktop.press("ctrl+shift+s")
    desktop.wait_for_window("Capture")
    until(lambda: sum("Capture" in desktop.title(window) for window in desktop.windows()) == screens)


def drag(desktop, left, top, *end):
    """With no end, a click. The window manager holds a press back for a moment, and a key must not overtake it."""
    near = left - 15, top - 15, left + 15, top + 15
    desktop.xdotool("mousemove", left, top)
    before = desktop.screenshot().crop(near)
    desktop.xdotool("mousedown", 1, *(("mousemove", *end) if end else ()), "mouseup", 1)
    until(lambda: not same(desktop.screenshot().crop(near), before))


def send(desktop, call):
    """The window ignores the keys just after it comes up, so they are pressed until they count."""
    until(lambda: call.done() or desktop.press("ctrl+Return"), pause=0.1)


def stop(process):
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
