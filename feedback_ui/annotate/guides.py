"""What the canvas shows beside the marks, and the sent picture does not: the crop, comments, the selection."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QTransform

from feedback_ui.annotate.gestures import GRIPS, grip_point
from feedback_ui.annotate.view import fill_around
from feedback_ui.theme import theme
from feedback_ui.widgets.painting import rounded, text_run

REACH = 300  # how far from its mark a guide can be
_SHADE = QColor(0, 0, 0, 120)
_WIDEST_TAG = 260


def paint_crop(painter: QPainter, crop: QRect, whole: QRect, to_widget: QTransform) -> None:
    kept, room = to_widget.mapRect(QRectF(crop)), painter.window()
    fill_around(painter, to_widget.mapRect(whole) & room, kept.toRect(), _SHADE)
    painter.setPen(QPen(theme.colour("accent"), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(kept.adjusted(-0.5, -0.5, 0.5, 0.5))
    painter.setPen(QPen(theme.colour("accent"), 1.5))
    painter.setBrush(QColor("white"))
    for grip in GRIPS:
        painter.drawEllipse(to_widget.map(grip_point(crop, grip)), 4, 4)
    size = f"{crop.width()} × {crop.height()}"
    _paint_tag(painter, QPointF(max(kept.left(), 8), max(kept.top() - theme.size - 5, theme.size + 5)), size)


def paint_comment(painter: QPainter, pin: QRectF, comment: str) -> None:
    if (text := " ".join(comment[:200].split())) and pin.intersects(QRectF(painter.window())):
        width = _tag_size(text).width()
        fits_right = pin.right() + 4 + width <= painter.window().width()
        _paint_tag(painter, QPointF(pin.right() + 4 if fits_right else pin.left() - 4 - width, pin.center().y()), text)


def paint_selection(painter: QPainter, bounds: QRectF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor("white"), 1), QPen(QColor("black"), 1, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawRect(QRectF(bounds.toRect()).adjusted(-3.5, -3.5, 3.5, 3.5))


def paint_crosshair(painter: QPainter, at: QPointF) -> None:
    for pen in (QPen(QColor("white"), 4), QPen(QColor("black"), 2)):
        painter.setPen(pen)
        for arm in (QPointF(11, 0), QPointF(0, 11)):
            painter.drawLine(at - arm, at + arm)


def _tag_size(text: str) -> QSizeF:
    return QSizeF(min(QFontMetricsF(theme.font(-2)).horizontalAdvance(text) + 18, _WIDEST_TAG), theme.size + 9)


def _paint_tag(painter: QPainter, middle_left: QPointF, text: str) -> None:
    size = _tag_size(text)
    rect = QRectF(QRectF(middle_left - QPointF(0, size.height() / 2), size).toRect())
    rounded(painter, rect, 6, "window", "border")
    text_run(painter, rect.adjusted(8, 0, -6, 0), text, "text", -2)
