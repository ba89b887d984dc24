"""From an original and its marks to the picture that is sent, and back. Slow: for a background thread."""

from collections.abc import Callable
from itertools import product

from PIL import Image
from PySide6.QtCore import QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QPainter

from content import images
from content.picture import Picture
from feedback_ui.annotate import drawing
from feedback_ui.annotate.marks import Mark, Marks, dump, frame_of, load, pins_of, uncropped
from feedback_ui.pixels import to_pillow, to_qt
from settings.i18n import _

Job = Callable[[], Picture]

_PATCH = 1024  # QPainter silently paints nothing past 32,767 pixels, which a long page exceeds


def reopen(picture: Picture) -> tuple[Image.Image, Marks, str]:
    """What to edit: the pixels, the marks that can still change, and the name of the original."""
    if (path := picture.original_path) and path.exists():
        return images.decode(images.read(path), picture.name), load(picture.marks), picture.original
    if not picture.is_drawn:
        raise images.ImageError(_("This image no longer exists."))
    image = images.joined(picture)  # it has been sent before, so what was drawn then is part of its pixels
    return image, tuple(Mark("pin", (), text=comment) for comment in picture.pins), images.store_original(image)


def drawn(picture: Picture) -> Picture:
    """The picture with its saved marks painted into new files."""
    return annotated(picture.name, *reopen(picture))


def annotated(name: str, image: Image.Image, marks: Marks, original: str = "") -> Picture:
    """Paint the marks into an image, and store it.

    Marks are painted before scaling, so that no filter can carry a redacted pixel out of its rectangle.
    """
    frame = frame_of(marks, QSize(*image.size))
    comments = tuple(_comment(pin, frame) for pin in pins_of(marks))
    files = images.store(_painted(image, marks, frame))
    return Picture(name, files, comments, original or images.store_original(image), dump(marks))


def region(name: str, screen: Image.Image, marks: Marks) -> Picture:
    """Store the cropped part of a screen with its marks. What lies outside is not stored at all."""
    frame = frame_of(marks, QSize(*screen.size))
    inside = tuple(mark.moved(-QPointF(frame.topLeft())) for mark in uncropped(marks))
    return annotated(name, _cut(screen, frame), inside)


def _comment(pin: Mark, frame: QRect) -> str:
    """A pin's comment for the agent, which is not translated."""
    if pin.points and not QRectF(frame).contains(pin.start):
        return f"(outside the cropped image) {pin.text}"
    return pin.text


def _painted(image: Image.Image, marks: Marks, frame: QRect) -> Image.Image:
    result = _cut(image, frame)
    touched = [drawing.bounds(mark, frame).translated(-frame.topLeft()) for mark in uncropped(marks) if mark.points]
    for left, top in product(range(0, result.width, _PATCH), range(0, result.height, _PATCH)):
        patch = QRect(left, top, _PATCH, _PATCH) & QRect(0, 0, *result.size)
        if any(each.intersects(QRectF(patch)) for each in touched):
            pixels = to_qt(_cut(result, patch))
            with QPainter(pixels) as painter:
                painter.translate(-frame.topLeft() - patch.topLeft())
                drawing.paint(painter, marks, frame)
            result.paste(to_pillow(pixels), (left, top))
    return result


def _cut(image: Image.Image, rect: QRect) -> Image.Image:
    return image.crop((rect.x(), rect.y(), rect.x() + rect.width(), rect.y() + rect.height()))
