"""The pixels of each screen. Slow: for a background thread."""

import sys
import time
from typing import NamedTuple

import mss
from PIL import Image
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage

from feedback_ui.pixels import to_pillow, to_qt
from settings.errors import HandraiseError
from settings.i18n import _

_SAMPLES = 4 * 1009  # bytes between the pixels that are looked at first


class CaptureError(HandraiseError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {_('You can take a screenshot with another tool, and paste it here.')}")


class Place(NamedTuple):
    """A screen, as Qt tells it: the corner is in the system's pixels, and the size in those divided by `ratio`."""

    geometry: QRect
    ratio: float


def grab(places: list[Place], moment: float) -> list[QImage]:
    """Grab the screens once `time.monotonic()` has reached `moment`, on X11, Windows or macOS."""
    try:
        with mss.MSS() as camera:
            monitors = [_monitor(place, camera.monitors) for place in places]
            camera.grab(monitors[0])  # the first is the slow one, and there is time for it now
            time.sleep(max(0, moment - time.monotonic()))
            shots = [camera.grab(monitor) for monitor in monitors]
    except (mss.ScreenShotError, OSError) as error:
        raise CaptureError(_("The screen could not be captured ({reason}).").format(reason=error)) from error
    frozen = [QImage(shot.raw, shot.width, shot.height, QImage.Format.Format_RGB32) for shot in shots]
    if not any(any(shot.raw[channel::_SAMPLES]) for shot in shots for channel in range(3)):
        refuse_if_empty(*map(to_pillow, frozen))
    return frozen


def refuse_if_empty(*screens: Image.Image) -> None:
    """A system that withholds the screen often gives black instead of an error."""
    if not any(screen.getbbox() for screen in screens):
        raise CaptureError(_("The capture came back empty."))


def split(desktop: Image.Image, places: list[Place]) -> list[QImage]:
    """Cut a picture of the whole desktop into its screens. None of them, if it has not the desktop's shape."""
    whole = QRect()
    for place in places:
        whole |= place.geometry
    scale = desktop.width / whole.width()
    if abs(whole.height() * scale - desktop.height) > 2 * scale:
        return []
    rects = (place.geometry.translated(-whole.topLeft()) for place in places)
    boxes = ((rect.x(), rect.y(), rect.x() + rect.width(), rect.y() + rect.height()) for rect in rects)
    return [
        to_qt(desktop.crop((left * scale, top * scale, right * scale, low * scale))) for left, top, right, low in boxes
    ]


def _monitor(place: Place, monitors: list[dict[str, int]]) -> dict[str, int]:
    rect = place.geometry
    ratio = 1 if sys.platform == "darwin" else place.ratio  # macOS measures in points
    told = {"left": rect.x(), "top": rect.y(), "width": rect.width() * ratio, "height": rect.height() * ratio}
    # Qt's size is rounded at a fractional scale. The system's own is exact.
    return min(monitors, key=lambda monitor: sum(abs(monitor[side] - told[side]) for side in told))
