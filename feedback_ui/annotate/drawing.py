"""How each mark looks. The screen and the sent picture share this, so they cannot differ. Safe on any thread."""

from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPainterPathStroker, QPen

from feedback_ui.annotate.marks import Mark, Marks, pins_of
from feedback_ui.theme import theme
from feedback_ui.widgets.painting import CENTRE
from settings.i18n import N_

# They become part of the picture, so they do not follow the theme.
COLOURS = {"#e02d2d": N_("Red"), "#ffc400": N_("Yellow"), "#14934a": N_("Green"), "#2563eb": N_("Blue")}
_LINE, _ARROWHEAD, _PIN_RADIUS, _LETTERS = 3, 16, 13, 16
_PADDING = QPointF(7, 3)
_WIDEST_TEXT = 480
_WRAP = Qt.TextFlag.TextWordWrap


def paint(painter: QPainter, marks: Marks, frame: QRect) -> None:
    """The painter is in the original's pixels. Pins go on top, so that each comment keeps its number in sight."""
    painter.save()
    for mark in marks:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, mark.kind != "redact")
        if mark.kind == "redact":
            painter.fillRect(mark.area, Qt.GlobalColor.black)
        elif mark.kind == "text":
            _paint_text(painter, mark, frame)
        elif mark.kind in ("box", "arrow", "pen"):
            join = Qt.PenJoinStyle.RoundJoin
            pen = QPen(QColor(mark.colour), _LINE * mark.scale, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, join)
            painter.strokePath(_outline(mark), pen)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for number, pin in enumerate(pins_of(marks), 1):
        if pin.points:
            _paint_pin(painter, pin, number)
    painter.restore()


def bounds(mark: Mark, frame: QRect) -> QRectF:
    """All that painting it can touch."""
    if mark.kind == "text":
        return _text_box(mark, frame)
    if mark.kind in ("redact", "crop"):
        return QRectF(mark.area)
    inner = QRectF(mark.start, mark.start) if mark.kind == "pin" else _outline(mark).controlPointRect()
    reach = (_PIN_RADIUS + 1 if mark.kind == "pin" else _LINE) * mark.scale
    return inner.adjusted(-reach, -reach, reach, reach)


def mark_at(marks: Marks, frame: QRect, point: QPointF, slack: float) -> int | None:
    """The index of the topmost mark there. A line is hit within `slack`, and a box only on its line."""
    stroker = QPainterPathStroker()
    for index, mark in sorted(enumerate(marks), key=lambda each: (each[1].kind == "pin", each[0]), reverse=True):
        if mark.kind in ("box", "arrow", "pen"):
            stroker.setWidth(_LINE * mark.scale + 2 * slack)
            if stroker.createStroke(_outline(mark)).contains(point):
                return index
        elif mark.kind != "crop" and mark.points and bounds(mark, frame).contains(point):
            return index
    return None


def _outline(mark: Mark) -> QPainterPath:
    path = QPainterPath(mark.start)
    if mark.kind == "box":
        path.addRect(QRectF(mark.start, mark.end).normalized())
    elif mark.kind == "arrow":
        path.lineTo(mark.end)
        shaft = QLineF(mark.end, mark.start)
        for turn in (-27, 27):
            barb = QLineF.fromPolar(min(_ARROWHEAD * mark.scale, shaft.length() / 2), shaft.angle() + turn)
            path.moveTo(mark.end)
            path.lineTo(mark.end + barb.p2())
    else:
        for here, following in pairwise(QPointF(*point) for point in mark.points[1:]):
            path.quadTo(here, (here + following) / 2)
        path.lineTo(mark.end)
    return path


def _font() -> QFont:
    font = QFont(theme.font(bold=True))
    font.setPixelSize(_LETTERS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the same line breaks at every zoom
    return font


def _ink(mark: Mark) -> QColor:
    return QColor("black" if QColor(mark.colour).greenF() > 0.7 else "white")


def _wrapped(mark: Mark, frame: QRect) -> tuple[QSizeF, Qt.TextFlag]:
    """The size of the words, before scaling, and how they wrap."""
    room = QRectF(0, 0, max(_LETTERS, min(_WIDEST_TEXT, frame.width() / mark.scale - 2 * _PADDING.x())), 0)
    metrics, wrap = QFontMetricsF(_font()), _WRAP
    if metrics.boundingRect(room, wrap, mark.text).width() > room.width():
        wrap = Qt.TextFlag.TextWrapAnywhere
    return metrics.boundingRect(room, wrap, mark.text).size(), wrap


def _text_box(mark: Mark, frame: QRect) -> QRectF:
    """Pushed inside the frame, so that an edge cuts off no words."""
    size = (_wrapped(mark, frame)[0] + QSizeF(_PADDING.x(), _PADDING.y()) * 2) * mark.scale
    left = max(frame.x(), min(mark.start.x(), frame.x() + frame.width() - size.width()))
    top = max(frame.y(), min(mark.start.y(), frame.y() + frame.height() - size.height()))
    return QRectF(QPointF(left, top), size)


def _paint_text(painter: QPainter, mark: Mark, frame: QRect) -> None:
    box, (size, wrap) = _text_box(mark, frame), _wrapped(mark, frame)
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(mark.colour))
    painter.drawRoundedRect(box, 4 * mark.scale, 4 * mark.scale)
    painter.translate(box.topLeft())
    painter.scale(mark.scale, mark.scale)
    painter.setFont(_font())
    painter.setPen(_ink(mark))
    painter.drawText(QRectF(_PADDING, size + QSizeF(0.5, 0)), wrap | Qt.TextFlag.TextDontClip, mark.text)
    painter.restore()


def _paint_pin(painter: QPainter, mark: Mark, number: int) -> None:
    disc = QRectF(-_PIN_RADIUS, -_PIN_RADIUS, 2 * _PIN_RADIUS, 2 * _PIN_RADIUS)
    painter.save()
    painter.translate(mark.start)
    painter.scale(mark.scale, mark.scale)
    painter.setPen(QPen(QColor("white"), 2))
    painter.setBrush(QColor(mark.colour))
    painter.drawEllipse(disc)
    painter.setFont(_font())
    painter.setPen(_ink(mark))
    painter.drawText(disc.translated(0, -0.7), CENTRE | Qt.TextFlag.TextDontClip, str(number))
    painter.restore()
