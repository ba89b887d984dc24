"""Quoted passages, each with the person's comment."""

from dataclasses import replace

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from feedback_ui.theme import theme
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Rows, column, discard, row
from feedback_ui.widgets.text import LineField, OneLine
from inbox.models import Comment
from settings.i18n import _


class CommentRow(QWidget):
    def __init__(self, comment: Comment) -> None:
        super().__init__()
        self._comment = comment
        self.field = LineField(_("Your comment"))
        self.field.setStyleSheet("border: none; padding: 0; margin-left: -2px")
        self.field.setText(comment.text)
        self.remove = Button("", icon="close", name=_("Remove the comment"))
        words = column(OneLine(f"{comment.place}  {comment.quote}", "muted", -1), self.field, spacing=0)
        self.setLayout(row(words, self.remove, margins=(12, 0, 0, 0), stretch=words))

    def read(self) -> Comment:
        return replace(self._comment, text=self.field.text())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(QRect(0, 1, 2, self.height() - 2), theme.colour("accent"))


class Comments(Rows):
    changed = Signal()
    finished = Signal()  # Enter in a comment

    def __init__(self) -> None:
        super().__init__(tallest=150)
        self.shown: list[CommentRow] = []
        self.verticalScrollBar().rangeChanged.connect(lambda _low, high: self.verticalScrollBar().setValue(high))

    def read(self) -> tuple[Comment, ...]:
        return tuple(each.read() for each in self.shown)

    def restore(self, comments: tuple[Comment, ...]) -> None:
        if comments != self.read():
            self.clear()
            self.shown = []
            for comment in comments:
                self._append(comment)
            self.settle()

    def begin(self, comment: Comment) -> None:
        added = self._append(comment)
        self.settle()
        self.changed.emit()
        added.field.setFocus()

    def _append(self, comment: Comment) -> CommentRow:
        added = CommentRow(comment)
        added.field.textEdited.connect(self.changed)
        added.field.returnPressed.connect(self.finished)
        added.remove.clicked.connect(lambda: self._remove(added))
        self.shown.append(added)
        self.add(added)
        return added

    def _remove(self, removed: CommentRow) -> None:
        self.shown.remove(removed)
        self.rows.removeWidget(removed)
        discard(removed)
        self.settle()
        self.changed.emit()
        self.finished.emit()
