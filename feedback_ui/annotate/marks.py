"""Annotations, as values in the pixels of an original that they never change."""

import json
import math
from dataclasses import asdict, dataclass, replace
from typing import Literal

from PySide6.QtCore import QPointF, QRect, QSize

Kind = Literal["box", "arrow", "pen", "text", "pin", "redact", "crop"]
Point = tuple[float, float]


@dataclass(frozen=True)
class Mark:
    kind: Kind
    points: tuple[Point, ...]  # none for a pin that is already part of the pixels: it keeps its number and comment
    colour: str = ""
    scale: float = 1  # of lines and letters, so that they stay readable when the picture is shrunk for sending
    text: str = ""

    @property
    def start(self) -> QPointF:
        return QPointF(*self.points[0])

    @property
    def end(self) -> QPointF:
        return QPointF(*self.points[-1])

    @property
    def area(self) -> QRect:
        """Every pixel that lies between its points, even in part."""
        xs, ys = zip(*self.points, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        return QRect(left, top, math.ceil(max(xs)) - left, math.ceil(max(ys)) - top)

    def moved(self, by: QPointF) -> "Mark":
        return replace(self, points=tuple((x + by.x(), y + by.y()) for x, y in self.points))


Marks = tuple[Mark, ...]


def crop_of(marks: Marks) -> QRect | None:
    return next((mark.area for mark in marks if mark.kind == "crop"), None)


def frame_of(marks: Marks, size: QSize) -> QRect:
    """The part of the original that is sent."""
    return crop_of(marks) or QRect(0, 0, size.width(), size.height())


def uncropped(marks: Marks) -> Marks:
    return tuple(mark for mark in marks if mark.kind != "crop")


def cropped(marks: Marks, corner: Point, opposite: Point) -> Marks:
    return (*uncropped(marks), Mark("crop", tuple((round(x), round(y)) for x, y in (corner, opposite))))


def swapped(marks: Marks, index: int, *instead: Mark) -> Marks:
    return (*marks[:index], *instead, *marks[index + 1 :])


def pins_of(marks: Marks) -> list[Mark]:
    """The pins, in the order of their numbers."""
    return [mark for mark in marks if mark.kind == "pin"]


def dump(marks: Marks) -> str:
    return json.dumps([asdict(mark) for mark in marks]) if marks else ""


def load(stored: str) -> Marks:
    return tuple(
        Mark(each["kind"], tuple(map(tuple, each["points"])), each["colour"], each["scale"], each["text"])
        for each in json.loads(stored or "[]")
    )
