"""Where marks are made, with the pointer or the keyboard."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from content import images
from feedback_ui.annotate import drawing, gestures, guides
from feedback_ui.annotate.marks import Mark, Marks, crop_of, frame_of, pins_of, swapped, uncropped
from feedback_ui.annotate.model import AnnotationModel
from feedback_ui.annotate.view import View, clamped
from feedback_ui.theme import theme
from feedback_ui.widgets.text import LineField
from settings.i18n import _

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_Cursor = Qt.CursorShape
_SLACK = 7  # how near the pointer must be to a line or a grip
_SHORTEST_DRAG = 4
_KEY_STEP = 12
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class _Words(LineField):
    """The field in which a text or a pin's comment is typed."""

    finished = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER, Qt.Key.Key_Escape):
            if not self.composing:
                self.finished.emit()
        else:
            super().keyPressEvent(event)
        event.accept()  # or the canvas would take the arrows

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.finished.emit()


class Canvas(View):
    dragging = Signal()  # a drag has begun; the model's `changed` follows its end

    def __init__(self, model: AnnotationModel, *, fills: bool = False) -> None:
        super().__init__(fills=fills)
        self._model = model
        self._shown = model.marks  # with the one that is being drawn or typed
        self._gesture: gestures.Gesture | None = None
        self._start, self._travel = QPointF(), 0.0
        self._selected: int | None = None
        self._typing: int | None = None
        self._panning: QPointF | None = None
        self._crosshair: QPointF | None = None  # the keyboard's pointer
        self._words = _Words()
        self._words.setParent(self.viewport())
        self._words.hide()
        self._words.finished.connect(self.settle)
        self.setAccessibleName(_("Picture"))
        self.setAccessibleDescription(_("The arrow keys move a crosshair. Space starts and ends a drag."))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)
        self.viewport().setCursor(_Cursor.CrossCursor)
        self.moved.connect(self._place_words)
        model.changing.connect(self.settle)
        model.changed.connect(self._follow_model)

    @property
    def frame(self) -> QRect:
        return frame_of(self._shown, self.image_size)

    @property
    def is_dragging(self) -> bool:
        return self._gesture is not None

    def settle(self) -> None:
        """Finish what is being drawn or typed, so that the model has it."""
        if self._gesture:
            self._release()
        if (index := self._typing) is not None:
            QGuiApplication.inputMethod().commit()
            self._typing = None
            mark = replace(self._shown[index], text=self._words.text())
            if self._words.hasFocus():
                self.setFocus()
            self._words.hide()
            is_blank = mark.kind == "text" and not mark.text.strip()
            self._model.commit(swapped(self._shown, index, *([] if is_blank else [mark])))

    def _follow_model(self) -> None:
        if self._typing is not None:  # only the colour can change meanwhile
            self._show(
                swapped(self._shown, self._typing, replace(self._shown[self._typing], colour=self._model.colour))
            )
        elif not self._gesture:
            self._shown, self._selected = self._model.marks, None
            self.viewport().update()

    def _show(self, marks: Marks) -> None:
        """Repaints only what differs: all of a 4K screen is too slow to follow a pointer."""
        changed, before = set(marks) ^ set(self._shown), self._shown
        self._shown = marks
        if bool(crop_of(marks)) != bool(crop_of(before)):
            self.viewport().update()
        for mark in changed:
            self.viewport().update(self._bounds(mark).toAlignedRect().adjusted(-guides.REACH, -60, guides.REACH, 60))

    def _bounds(self, mark: Mark) -> QRectF:
        return self.to_widget.mapRect(drawing.bounds(mark, self.frame))

    def _grip_at(self, point: QPointF) -> gestures.Grip | None:
        if crop := crop_of(self._shown):
            for grip in gestures.GRIPS:
                if (gestures.grip_point(crop, grip) - point).manhattanLength() * self.zoom <= 1.5 * _SLACK:
                    # Redacting from a corner of the region is common, and must not shrink the region instead.
                    return None if self._model.tool == "redact" else grip
        return None

    def _mark_at(self, point: QPointF) -> int | None:
        """The mark that the tool in hand would pick up."""
        index = drawing.mark_at(self._shown, self.frame, point, _SLACK / self.zoom)
        tool = self._model.tool
        if index is not None and (tool == "select" or self._shown[index].kind == tool in ("text", "pin")):
            return index
        return None

    def _press(self, point: QPointF) -> None:
        self.settle()
        marks, tool, frame = self._shown, self._model.tool, self.frame
        self._start, self._travel, self._selected = point, 0, None
        self.viewport().update()
        starts_over = not uncropped(marks) and tool != "redact" and not QRectF(frame).contains(point)
        if grip := self._grip_at(point):
            self._gesture = gestures.resize(marks, frame, grip)
        elif (index := self._mark_at(point)) is not None:
            self._selected, self._gesture = index, gestures.move(marks, index, point)
        elif tool == "select":
            return
        elif tool == "crop" or starts_over:
            self._gesture = gestures.crop(marks, point)
        else:
            scale = max(1 / images.sending_scale(frame.width(), frame.height()), 1 / self.zoom if self._fills else 1)
            new = Mark(tool, ((point.x(), point.y()),), self._model.colour, scale)
            if tool in ("text", "pin"):
                self._show((*marks, new))
                self._type(len(marks))
                return
            self._gesture = gestures.draw(marks, new)
        self.dragging.emit()

    def _drag(self, point: QPointF) -> None:
        if self._gesture:
            self._travel = max(self._travel, (point - self._start).manhattanLength() * self.zoom)
            marks = self._gesture(point)
            if self._travel >= _SHORTEST_DRAG:
                self._show(marks)
            self.reveal(point)

    def _release(self) -> None:
        marks, selected, self._gesture = self._shown, self._selected, None
        is_void = any(mark.kind in ("crop", "redact") and mark.area.isEmpty() for mark in marks)
        recropped = not is_void and crop_of(marks) != crop_of(self._model.marks)
        self._model.commit(self._model.marks if is_void else marks)
        if recropped and self._model.tool == "crop":
            self._model.set_tool("box")
        self._selected = selected
        if selected is not None and self._travel < _SHORTEST_DRAG and self._model.tool in ("text", "pin"):
            self._type(selected)

    def _type(self, index: int) -> None:
        mark, self._typing, self._selected = self._shown[index], index, None
        number = len(pins_of(self._shown[: index + 1]))
        name = _("Comment on pin {number}").format(number=number) if mark.kind == "pin" else _("Text on the picture")
        self._words.setPlaceholderText(name)
        self._words.setAccessibleName(name)
        self._words.setText(mark.text)
        self._place_words()
        self._words.show()
        self._words.setFocus()
        self.viewport().update()

    def _place_words(self) -> None:
        if self._typing is not None:
            mark, room = self._shown[self._typing], self.viewport().rect()
            beside = self._bounds(mark)
            width, height = min(20 * theme.size, room.width()), self._words.sizeHint().height()
            corner = beside.topLeft()
            if mark.kind == "pin":
                left = beside.right() + 4 if beside.right() + 4 + width < room.width() else beside.left() - 4 - width
                corner = QPointF(left, beside.center().y() - height / 2)
            corner = clamped(corner, QRectF(room.adjusted(0, 0, -width, -height)))
            self._words.setGeometry(round(corner.x()), round(corner.y()), width, height)

    def _point(self, event: QMouseEvent) -> QPointF:
        """Map a pointer position into the image. It stops one pixel short of a screen's far edges, which counts."""
        point, size = self.to_image(event.position()), self.image_size
        near = 1.01 / self.zoom
        x = size.width() if point.x() >= size.width() - near else max(0, point.x())
        return QPointF(x, size.height() if point.y() >= size.height() - near else max(0, point.y()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.image_size.isEmpty():
            return
        self._crosshair = None
        if event.button() == Qt.MouseButton.LeftButton:
            self._press(self._point(event))
        if not self._gesture and self._typing is None:
            self._panning = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._selected is not None and self._shown[self._selected].kind in ("text", "pin"):
            self._type(self._selected)
        elif self._typing is None:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning is not None:
            self.scroll_by(self._panning - event.position())
            self._panning = event.position()
        elif self._gesture and self._crosshair is None:
            self._drag(self._point(event))
        elif not self.image_size.isEmpty():
            self.viewport().setCursor(self._cursor_at(self._point(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning = None
        if self._gesture and event.button() == Qt.MouseButton.LeftButton:
            self._drag(self._point(event))
            self._release()

    def _cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if grip := self._grip_at(point):
            if 1 in grip:
                return _Cursor.SizeVerCursor if grip[0] == 1 else _Cursor.SizeHorCursor
            return _Cursor.SizeFDiagCursor if grip[0] == grip[1] else _Cursor.SizeBDiagCursor
        if self._mark_at(point) is not None:
            return _Cursor.SizeAllCursor
        others = {"select": _Cursor.OpenHandCursor, "text": _Cursor.IBeamCursor}
        return others.get(self._model.tool, _Cursor.CrossCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.image_size.isEmpty():
            event.ignore()
        elif key in _ARROWS:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._move_crosshair(QPointF(*_ARROWS[key]) * (1 if fine else _KEY_STEP / self.zoom))
        elif key == Qt.Key.Key_Space and not event.isAutoRepeat():
            if self._gesture:
                self._release()
            else:
                self._press(self._move_crosshair(QPointF()))
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self._selected is not None:
            self._gesture = None
            self._model.commit(swapped(self._model.marks, self._selected))
        elif key == Qt.Key.Key_Escape and self._gesture:
            self._gesture = None
            self._model.commit(self._model.marks)
        else:
            super().keyPressEvent(event)

    def _move_crosshair(self, by: QPointF) -> QPointF:
        if self._crosshair is None:
            in_sight = self.to_widget.mapRect(self.frame) & self.viewport().rect()
            self._crosshair = self.to_image(QRectF(in_sight).center())
        self._crosshair = clamped(self._crosshair + by, QRectF(QRect(QPoint(), self.image_size)))
        self._drag(self._crosshair)
        self.reveal(self._crosshair)
        self.viewport().update()
        return self._crosshair

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRect(QPoint(), self.image_size)
        with QPainter(self.viewport()) as painter:
            self.paint_image(painter, event.rect())
            painter.save()
            painter.setTransform(self.to_widget)
            painter.setClipRect(QRectF(whole))
            # The field stands in for a text that is being typed.
            hidden = self._typing if self._typing is not None and self._shown[self._typing].kind == "text" else None
            drawing.paint(painter, self._shown if hidden is None else swapped(self._shown, hidden), self.frame)
            painter.restore()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if crop := crop_of(self._shown):
                guides.paint_crop(painter, crop, whole, self.to_widget)
            for index, mark in enumerate(self._shown):
                if mark.kind == "pin" and mark.points and index != self._typing:
                    guides.paint_comment(painter, self._bounds(mark), mark.text)
            if self._selected is not None:
                guides.paint_selection(painter, self._bounds(self._shown[self._selected]))
            if self._crosshair is not None:
                guides.paint_crosshair(painter, self.to_widget.map(self._crosshair))
