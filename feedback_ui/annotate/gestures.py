"""What a drag does: each gesture gives the marks as they are while the pointer is at a point."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPointF, QRect, QRectF

from feedback_ui.annotate.marks import Mark, Marks, cropped, swapped

Gesture = Callable[[QPointF], Marks]
Grip = tuple[int, int]  # across and down: 0 at the start, 1 in the middle, 2 at the end

GRIPS = [(across, down) for across in range(3) for down in range(3) if (across, down) != (1, 1)]


def grip_point(frame: QRect, grip: Grip) -> QPointF:
    return QPointF(frame.x() + frame.width() * grip[0] / 2, frame.y() + frame.height() * grip[1] / 2)


def draw(marks: Marks, new: Mark) -> Gesture:
    trail = list(new.points)

    def follow(point: QPointF) -> Marks:
        if new.kind != "pen":
            del trail[1:]
        trail.append((point.x(), point.y()))
        return (*marks, replace(new, points=tuple(trail)))

    return follow


def move(marks: Marks, index: int, start: QPointF) -> Gesture:
    return lambda point: swapped(marks, index, marks[index].moved(point - start))


def crop(marks: Marks, start: QPointF) -> Gesture:
    return lambda point: cropped(marks, (start.x(), start.y()), (point.x(), point.y()))


def resize(marks: Marks, frame: QRect, grip: Grip) -> Gesture:
    def follow(point: QPointF) -> Marks:
        edges = QRectF(frame)
        xs, ys = [edges.left(), 0, edges.right()], [edges.top(), 0, edges.bottom()]
        xs[grip[0]], ys[grip[1]] = point.x(), point.y()
        return cropped(marks, (xs[0], ys[0]), (xs[2], ys[2]))

    return follow
