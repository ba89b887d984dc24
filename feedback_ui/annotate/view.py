"""Shows an image of any size, zoomed and scrolled."""

import math

from PIL import Image
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QRegion, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea

from content import images
from feedback_ui.pixels import to_qt
from feedback_ui.theme import theme

_MARGIN = 14
_SMALLEST_LEVEL = 400
_CLOSEST = 16


def levels_of(image: Image.Image) -> list[QImage]:
    """The image, then its halves: Qt shrinks quickly and well only down to one half. For a background thread."""
    levels = [to_qt(image)]
    while max(image.size) > _SMALLEST_LEVEL:
        image = image.reduce(2)
        levels.append(to_qt(image))
    return levels


class View(QAbstractScrollArea):
    moved = Signal()

    def __init__(self, *, fills: bool) -> None:
        """One that `fills` shows a frozen screen edge to edge, and does not zoom."""
        super().__init__()
        self._fills, self._margin = fills, 0 if fills else _MARGIN
        self._levels: list[QImage] = []
        self._fitted = True
        self.zoom = 1.0  # of the widget's pixels to one of the image
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(30)
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOff if fills else Qt.ScrollBarPolicy.ScrollBarAsNeeded
        self.setHorizontalScrollBarPolicy(policy)
        self.setVerticalScrollBarPolicy(policy)

    def show_levels(self, levels: list[QImage]) -> None:
        self._levels = levels
        self.fit()

    @property
    def image_size(self) -> QSize:
        return self._levels[0].size() if self._levels else QSize()

    @property
    def magnification(self) -> float:
        """1 when a pixel of the image is one of the screen."""
        return self.zoom * self.devicePixelRatioF()

    @property
    def to_widget(self) -> QTransform:
        left, top = -self.horizontalScrollBar().value(), -self.verticalScrollBar().value()
        if not self._fills:
            spare = self.viewport().size() - self.image_size * self.zoom
            left, top = left + max(self._margin, spare.width() // 2), top + max(self._margin, spare.height() // 2)
        return QTransform(self.zoom, 0, 0, self.zoom, left, top)

    def to_image(self, position: QPointF) -> QPointF:
        return self.to_widget.inverted()[0].map(position)

    def fit(self) -> None:
        """All of it, or the width of a tall page."""
        self._fitted = True
        if not self._levels:
            return
        width, height = self.image_size.width(), self.image_size.height()
        across, actual = (self.width() - 2 * self._margin) / width, 1 / self.devicePixelRatioF()
        if self._fills:  # at a fractional scale the window's size is rounded, which must not blur the image
            self._set_zoom(actual if abs(width * actual - self.width()) < 1 else min(across, self.height() / height))
        elif images.is_tall(width, height):
            self._set_zoom(min(1, across - self.verticalScrollBar().sizeHint().width() / width))
        else:
            self._set_zoom(min(1, self._whole()))

    def magnify(self, magnification: float, around: QPointF | None = None) -> None:
        if self._fills or not self._levels:
            return
        around = QRectF(self.viewport().rect()).center() if around is None else around
        anchor, ratio = self.to_image(around), self.devicePixelRatioF()
        self._fitted = False
        self._set_zoom(max(min(self._whole(), 1 / ratio), min(magnification, _CLOSEST) / ratio))
        self.scroll_by(self.to_widget.map(anchor) - around)

    def scroll_by(self, distance: QPointF) -> None:
        for bar, step in ((self.horizontalScrollBar(), distance.x()), (self.verticalScrollBar(), distance.y())):
            bar.setValue(bar.value() + round(step))

    def reveal(self, point: QPointF) -> None:
        """Scroll just enough to show this point of the image."""
        position = self.to_widget.map(point)
        self.scroll_by(position - clamped(position, QRectF(self.viewport().rect()).adjusted(20, 20, -20, -20)))

    def paint_image(self, painter: QPainter, dirty: QRect) -> None:
        whole = self.to_widget.mapRect(QRectF(0, 0, self.image_size.width(), self.image_size.height()))
        fill_around(painter, dirty, whole.toRect().adjusted(1, 1, -1, -1), theme.colour("surface"))
        if not self._levels:
            return
        halvings = max(0, min(len(self._levels) - 1, math.floor(-math.log2(self.magnification))))
        level = self._levels[halvings]
        placed = QTransform.fromScale(whole.width() / level.width(), whole.height() / level.height())
        placed *= QTransform.fromTranslate(whole.x(), whole.y())
        seen = placed.inverted()[0].mapRect(self.viewport().rect()).adjusted(-2, -2, 2, 2) & level.rect()
        # Qt's scaler counts in 16 bits, so it is given only the part in sight. That shares the level's memory.
        memory = level.constBits()[seen.y() * level.bytesPerLine() + seen.x() * 4 :]
        part = QImage(memory, seen.width(), seen.height(), level.bytesPerLine(), level.format())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.magnification < 3)
        painter.drawImage(placed.mapRect(QRectF(seen)), part)

    def _whole(self) -> float:
        room, size = self.size() - QSize(2, 2) * self._margin, self.image_size
        return min(room.width() / size.width(), room.height() / size.height())

    def _set_zoom(self, zoom: float) -> None:
        self.zoom = max(zoom, 1e-4)
        room = self.viewport().size()
        beyond = QSize(0, 0) if self._fills else self.image_size * self.zoom + QSize(2, 2) * self._margin - room
        self.horizontalScrollBar().setPageStep(room.width())
        self.verticalScrollBar().setPageStep(room.height())
        self.horizontalScrollBar().setRange(0, max(0, beyond.width()))
        self.verticalScrollBar().setRange(0, max(0, beyond.height()))
        self.scrollContentsBy(0, 0)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.fit()
        else:
            self._set_zoom(self.zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.magnify(self.magnification * 1.25 ** (event.angleDelta().y() / 120), event.position())
        else:
            super().wheelEvent(event)


def fill_around(painter: QPainter, outer: QRect, inner: QRect, colour: QColor) -> None:
    painter.save()
    painter.setClipRegion(QRegion(outer) - QRegion(inner & outer))
    painter.fillRect(outer, colour)
    painter.restore()


def clamped(point: QPointF, rect: QRectF) -> QPointF:
    return QPointF(max(rect.left(), min(point.x(), rect.right())), max(rect.top(), min(point.y(), rect.bottom())))
