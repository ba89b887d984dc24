"""The reply's text, with what can be pasted or dropped into it, and the `/` search of saved prompts."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QListWidgetItem

from feedback_ui.theme import theme
from feedback_ui.widgets.layout import short_list
from feedback_ui.widgets.text import TextField, qt_length
from settings.i18n import _

_FEWEST_LINES, _MOST_LINES, _MOST_MATCHES = 2, 10, 5


def local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def is_mainly_image(data: QMimeData) -> bool:
    """A spreadsheet offers its cells as a picture too; a browser offers a picture's address as text too."""
    words = data.text().split() if data.hasImage() else []
    return data.hasImage() and (not words or (len(words) == 1 and ":" in words[0] and "/" in words[0]))


class ReplyBox(TextField):
    received = Signal(QMimeData)  # files or an image
    picked = Signal(str)  # the text of a saved prompt
    resized = Signal()

    def __init__(self, saved: Callable[[], list[tuple[str, str]]]) -> None:
        """`saved` gives the names and texts that `/` searches."""
        super().__init__(_("Your reply"), framed=False)
        self._saved, self._searching, self._lines = saved, False, _FEWEST_LINES
        self.document().setDocumentMargin(1)
        self.setAcceptDrops(False)  # the window takes them, wherever they land
        self.matches = short_list(_("Saved prompts"))
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.matches.itemClicked.connect(self._pick)
        self.matches.hide()
        self.textChanged.connect(self._search)
        self.document().documentLayout().documentSizeChanged.connect(self._count_lines)

    def set_text(self, text: str) -> None:
        """Show other text by changing only the part that differs, so that the caret stays with its words."""
        if (old := self.text()) == text:
            return
        head = len(os.path.commonprefix([old, text]))  # noqa: RUF071 - these are no paths
        tail = len(os.path.commonprefix([old[head:][::-1], text[head:][::-1]]))  # noqa: RUF071
        self._searching, cursor = False, QTextCursor(self.document())
        cursor.setPosition(qt_length(old[:head]))
        cursor.setPosition(qt_length(old[: len(old) - tail]), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text[head : len(text) - tail])
        self.document().clearUndoRedoStacks()  # or Undo would take away what was written elsewhere

    def add_line(self, text: str) -> None:
        """Add a line after whatever is there."""
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.insertPlainText(f"\n{text}" if self.textCursor().positionInBlock() else text)
        self.setFocus()

    def end_search(self) -> bool:
        """Close the search of saved prompts, and return whether it was on show."""
        was_shown, self._searching = not self.matches.isHidden(), False
        self._search()
        return was_shown

    def _search(self) -> None:
        self._searching = self._searching and self.text().startswith("/")
        if not self._searching and self.matches.isHidden():
            return
        self.matches.clear()
        words = self.text()[1:].casefold().split()
        for name, text in self._saved() if self._searching else ():
            if all(word in f"{name} {text}".casefold() for word in words):
                item = QListWidgetItem(
                    " ".join(f"{name}  —  {text}".split())[:200] if name else text.partition("\n")[0]
                )
                item.setData(Qt.ItemDataRole.UserRole, text)
                self.matches.addItem(item)
        self.matches.setCurrentRow(0)
        self.matches.setFixedHeight(
            min(self.matches.count(), _MOST_MATCHES) * max(0, self.matches.sizeHintForRow(0)) + 2
        )
        self.matches.setVisible(self.matches.count() > 0)
        self.resized.emit()

    def _pick(self, item: QListWidgetItem) -> None:
        text, self._searching = item.data(Qt.ItemDataRole.UserRole), False
        self.selectAll()
        self.insertPlainText(text)
        self.picked.emit(text)

    def _count_lines(self) -> None:
        lines = max(_FEWEST_LINES, min(int(self.document().size().height()), _MOST_LINES))
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
            self.resized.emit()

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * (self.fontMetrics().lineSpacing() + 1) + 4)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, theme.size + 10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_bare = event.key(), not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not self.matches.isHidden() and is_bare and not self.composing:
            if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
                step = 1 if key == Qt.Key.Key_Down else -1
                self.matches.setCurrentRow((self.matches.currentRow() + step) % self.matches.count())
                return
            if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._pick(self.matches.currentItem())
                return
        self._searching |= event.text() == "/" and self.document().isEmpty()
        super().keyPressEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or source.hasText()

    def insertFromMimeData(self, source: QMimeData) -> None:
        if local_files(source) or is_mainly_image(source):
            self.received.emit(source)
        else:
            self.insertPlainText(source.text())
            self.ensureCursorVisible()
