"""What the person redacted or removed never reaches the agent, whatever happens in between."""

import os
import signal

import pytest
from PIL import Image

from inbox import answers
from inbox.models import Refused
from settings import paths
from tests.harness.inbox import pid_of, question_titled
from tests.harness.waiting import until
from tests.pictures.scenes import BLACK, colours, draft, drag, encoded, received, send

GREEN = (0, 200, 0)


def redact_the_middle(desktop, store, size):
    """Pastes a green picture, and leaves its editor open with a redaction across the middle."""
    desktop.wait_for_window("shop")
    desktop.copy(encoded(Image.new("RGB", size, GREEN)), "image/png")
    desktop.press("ctrl+v")
    until(lambda: draft(store).images)

    def thumbnail():
        shot = desktop.screenshot()
        box = shot.point([255 * (value == want) for want in GREEN for value in range(256)]).convert("L")
        return box.point(lambda value: value == 255).getbbox()

    left, _top, _right, bottom = until(thumbnail)
    until(lambda: len(desktop.windows()) == 2 or desktop.click(left + 10, bottom - 10), pause=0.5)
    x, y, width, height = desktop.box(desktop.wait_for_window("Pasted"))
    until(lambda: desktop.screenshot().getpixel((x + width // 2, y + height // 2)) == GREEN)
    desktop.press("r")
    drag(desktop, x + width // 2 - 80, y + height // 2 - 80, x + width // 2 + 80, y + height // 2 + 80)
    until(lambda: "redact" in draft(store).images[0].marks)


@pytest.mark.parametrize("ending", ["stop", "crash"])
def test_a_redaction_outlives_a_window_that_ends_with_the_editor_open(own_desktop, connect, store, handraise, ending):
    desktop, call = own_desktop(), connect().ask("Look at this")
    redact_the_middle(desktop, store, (800, 600))
    with pytest.raises(Refused, match="not finished"):
        answers.answer(store, question_titled(store, "Look").id, draft(store), "page")
    assert not list(paths.data_dir("images").iterdir())
    handraise("stop") if ending == "stop" else os.kill(pid_of(store, "window"), signal.SIGKILL)
    until(lambda: draft(store).images[0].is_drawn)
    desktop.wait_for_window("shop")
    send(desktop, call)
    assert colours(received(call)[0].crop((380, 280, 420, 320))) == {BLACK}
