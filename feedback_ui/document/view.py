"""Shows a builder: the first screen at once, and the rest in slices that never hold up a key press."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDesktopServices,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QTextBrowser, QTextEdit, QToolTip

from content.markdown import is_web_address
from feedback_ui.document import decorations
from feedback_ui.document.builder import Box, DocumentBuilder
from feedback_ui.document.writing import Steps
from feedback_ui.theme import theme
from feedback_ui.widgets.layout import Menu
from feedback_ui.widgets.painting import smooth_painter
from feedback_ui.widgets.text import tooltip
from settings.i18n import _

Script = Callable[[DocumentBuilder], Steps]
ZOOMS = range(-5, 26)
_STEPS_PER_LAYOUT, _CHARACTERS_PER_LAYOUT = 12, 1_500
_SLICE_SECONDS = 0.004
_MOST_MARKS = 500


class DocumentView(QTextBrowser):
    followed = Signal(str, str)  # a link's kind, and what it points to; web addresses are opened here
    typed = Signal(QKeyEvent)  # text that was meant for a field
    zoomed = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextBrowserInteraction | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setMinimumHeight(36)
        # Always there, though unseen when idle: if it came and went, every line would be wrapped again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(self._show_overflow)
        self._edge = QFrame(self)
        self._edge.setBackgroundRole(QPalette.ColorRole.Mid)
        self._edge.setAutoFillBackground(True)
        self._edge.hide()
        self.anchorClicked.connect(self._follow)
        self.zoom = 0
        self.builder = DocumentBuilder(self.document(), 0)
        self._script: Script = lambda builder: iter(())
        self._steps: Steps | None = None
        self._scroll_to, self._seeks_hit = 0, False
        self.opening_block = 0  # a script may set it: where a new document is scrolled to, as far as it overflows
        self._copy_buttons: list[tuple[QRectF, Box]] = []
        self._copied: Box | None = None
        self._marks: dict[str, tuple[list[str], list[QTextEdit.ExtraSelection]]] = {}
        self._writer = QTimer(self, interval=0)
        self._writer.timeout.connect(self._write_slice)
        theme.changed.connect(self.rewrite)

    @property
    def is_complete(self) -> bool:
        return self._steps is None

    def display(self, script: Script, *, keep_scroll: bool = False) -> None:
        self._scroll_to = max(self._scroll_to, self.verticalScrollBar().value()) if keep_scroll else 0
        self._script, self._copy_buttons = script, []
        self._marks = {colour: (texts, []) for colour, (texts, _found) in self._marks.items()}
        self.setExtraSelections([])
        old, document = self.document(), self._new_document()
        is_ours = old.parent() is self
        self.setDocument(document)
        if is_ours:
            old.deleteLater()
        self.builder = DocumentBuilder(document, self.zoom)
        self.opening_block = 0
        self.write_on(script(self.builder))
        if self.opening_block and not keep_scroll:
            self.verticalScrollBar().setValue(self._opening_top())

    def write_on(self, steps: Steps) -> None:
        """Add to the builder, in place of whatever was still to be written."""
        self._steps = steps
        filled = self.verticalScrollBar().value() + self.viewport().height()
        while self._write() and self.document().size().height() < filled + self._opening_top():
            pass
        if self._steps:
            self._writer.start(15)  # lets the first screen be painted
        self._after_writing()

    def rewrite(self) -> None:
        self.display(self._script, keep_scroll=True)

    def set_zoom(self, zoom: int) -> None:
        if zoom != self.zoom and zoom in ZOOMS:
            self.zoom = zoom
            self.rewrite()

    def mark(self, colour: str, texts: list[str]) -> None:
        """Highlight these texts wherever they are."""
        if texts != self._marks.get(colour, ([], []))[0]:
            self._marks[colour] = texts, []
            self._apply_marks()

    def find_when_written(self, words: list[str]) -> None:
        """Highlight these words, and bring the first hit into view once it has been written."""
        self._seeks_hit = bool(words)
        self.mark("found", words)
        self._after_writing()

    def copy_box(self, box: Box) -> None:
        QApplication.clipboard().setText(box.source)
        self._show_copied(box)
        QTimer.singleShot(1200, self, lambda: self._show_copied(None))

    def fill_menu(self, menu: Menu) -> None:
        menu.add(_("Copy"), self.copy, "Ctrl+C").setEnabled(self.textCursor().hasSelection())
        menu.add(_("Select all"), self.selectAll, "Ctrl+A")

    def _opening_top(self) -> int:
        if not self.opening_block:
            return 0
        block = self.document().findBlockByNumber(self.opening_block)
        return round(self.document().documentLayout().blockBoundingRect(block).top()) - 8

    def _new_document(self) -> QTextDocument:
        document = QTextDocument(self)
        document.setUndoRedoEnabled(False)
        document.setDefaultFont(theme.font(self.zoom))
        document.setDocumentMargin(0)
        options = QTextOption()
        options.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        options.setTabStopDistance(4 * QFontMetricsF(theme.font(self.zoom - 2, mono=True)).horizontalAdvance(" "))
        document.setDefaultTextOption(options)
        margins = document.rootFrame().frameFormat()
        margins.setTopMargin(18)
        margins.setBottomMargin(14)
        margins.setLeftMargin(decorations.LEFT)
        margins.setRightMargin(decorations.RIGHT)
        document.rootFrame().setFrameFormat(margins)
        return document

    def _write(self) -> bool:
        """A few steps. Returns whether there are more."""
        if self._steps:
            self.builder.cursor.beginEditBlock()
            try:
                enough = self.builder.cursor.position() + _CHARACTERS_PER_LAYOUT
                for count, _step in enumerate(self._steps, 1):
                    if count == _STEPS_PER_LAYOUT or self.builder.cursor.position() > enough:
                        break
                else:
                    self._steps = None
            finally:
                self.builder.cursor.endEditBlock()
            if not self.textCursor().hasSelection() and self.textCursor().atEnd():  # writing has pushed it along
                self._place_caret_at_top()
        return self._steps is not None

    def _place_caret_at_top(self) -> None:
        position = self.verticalScrollBar().value()
        self.setTextCursor(QTextCursor(self.document()))
        self.verticalScrollBar().setValue(position)

    def _write_slice(self) -> None:
        self._writer.setInterval(0)
        end = time.perf_counter() + _SLICE_SECONDS
        while self._write() and time.perf_counter() < end:
            pass
        self._after_writing()

    def _after_writing(self) -> None:
        bar = self.verticalScrollBar()
        if self._scroll_to and (bar.maximum() >= self._scroll_to or self.is_complete):
            bar.setValue(self._scroll_to)
            self._scroll_to = 0
        if self.is_complete:
            self._writer.stop()
            if any(texts for texts, _found in self._marks.values()):
                self._apply_marks()
            if self._seeks_hit and (hits := self._marks["found"][1]):
                self._seeks_hit, first = False, min((hit.cursor for hit in hits), key=QTextCursor.position)
                bar.setValue(bar.value() + self.cursorRect(first).top() - self.viewport().height() // 3)

    def _apply_marks(self) -> None:
        for colour, (texts, found) in self._marks.items():
            found.clear()
            for text in filter(None, texts):
                cursor = QTextCursor(self.document())
                while len(found) < _MOST_MARKS and not (cursor := self.document().find(text, cursor)).isNull():
                    selection = QTextEdit.ExtraSelection()
                    selection.cursor = cursor
                    selection.format.setBackground(theme.colour(colour))
                    found.append(selection)
        self.setExtraSelections([each for _texts, found in self._marks.values() for each in found])

    def _show_overflow(self) -> None:
        """Draw a line where text runs on out of sight."""
        overflows = self.verticalScrollBar().maximum() > 0
        self.verticalScrollBar().setEnabled(overflows)
        self._edge.setGeometry(0, self.height() - 1, self.width(), 1)
        self._edge.setVisible(overflows)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_overflow()

    def _show_copied(self, box: Box | None) -> None:
        self._copied = box
        self.viewport().update()

    def _link(self, href: str) -> tuple[str, str]:
        return self.builder.links[int(href.removeprefix("link:"))] if href else ("", "")

    def _follow(self, url: QUrl) -> None:
        kind, target = self._link(url.toString())
        if kind == "web" and is_web_address(target):
            QDesktopServices.openUrl(QUrl(target))
        else:
            self.followed.emit(kind, target)

    def _offset(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _copy_button_at(self, position: QPointF) -> Box | None:
        return next((box for rect, box in self._copy_buttons if rect.contains(position + self._offset())), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.builder.decor:
            view = QRectF(self.viewport().rect()).translated(self._offset())
            first = self.cursorForPosition(QPoint(0, 0)).block()
            with smooth_painter(self.viewport()) as painter:
                painter.translate(-self._offset())
                self._copy_buttons = decorations.paint(painter, self.builder, first, view, self._copied)
        super().paintEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (box := self._copy_button_at(event.position())):
            self.copy_box(box)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.anchorAt(event.position().toPoint()):  # the first click has followed the link
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        clickable = self._copy_button_at(event.position()) or self.anchorAt(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.IBeamCursor)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        kind, target = self._link(self.anchorAt(event.pos()))
        QToolTip.showText(event.globalPos(), tooltip(target) if kind in ("web", "place") else "", self)
        return True

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.zoomed.emit(1 if event.angleDelta().y() > 0 else -1)
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.text().isprintable()
            and event.text().strip()
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.typed.emit(event)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = Menu(self)
        self.fill_menu(menu)
        kind, target = self._link(self.anchorAt(event.pos()))
        if kind in ("web", "place"):
            menu.add(_("Copy the link"), lambda: QApplication.clipboard().setText(target))
        menu.popup(event.globalPos())

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """Load nothing: a builder's images are put there beforehand."""
