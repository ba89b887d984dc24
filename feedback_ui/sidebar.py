"""The side list: every question and every project, by how they stand."""

import itertools
import time

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from feedback_ui.header import DOTS
from feedback_ui.theme import theme
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import column, row, short_list
from feedback_ui.widgets.painting import CENTRE, rounded, text_run
from feedback_ui.widgets.text import LineField
from inbox import overview, wording
from inbox.models import Target
from inbox.overview import Entry
from settings.i18n import _

WIDTH = 236
Index = QModelIndex | QPersistentModelIndex


class _Painter(QStyledItemDelegate):
    def __init__(self, sidebar: "Sidebar") -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        is_heading = isinstance(self._sidebar.rows[index.row()], str)
        return QSize(0, theme.size + 17 if is_heading else round(theme.size * 2.6) + 15)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, rect = self._sidebar.rows[index.row()], QRectF(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(entry, str):
            text_run(painter, rect.adjusted(8, 4, -8, 0), entry, "muted", -1)
            return
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            fill = "accent_soft" if option.state & QStyle.StateFlag.State_Selected else "hover"
            rounded(painter, rect, 8, fill, "accent" if option.state & QStyle.StateFlag.State_HasFocus else "")
        upper = QRectF(rect.left() + 24, rect.top() + 7, rect.width() - 32, (rect.height() - 14) / 2)
        lower = upper.translated(0, upper.height()).adjusted(-14, 0, 0, 0)
        rounded(painter, QRectF(rect.left() + 10, upper.center().y() - 3.5, 8, 8), 4, DOTS[entry.group])
        if entry.unread:
            badge = QRectF(lower.right() - 18, lower.center().y() - 8, 18, 16)
            rounded(painter, badge, 8, "accent")
            painter.setFont(theme.font(-4, bold=True))
            painter.setPen(theme.colour("on_accent"))
            painter.drawText(badge, CENTRE, str(min(entry.unread, 99)))
            lower.setRight(badge.left() - 4)
        is_current = entry.question is not None and entry.group != "finished"
        age = [wording.duration(time.time() - entry.question.asked_at)] if entry.question and is_current else []
        name_room = upper.adjusted(0, 0, -upper.width() * 0.4, 0)
        upper.setLeft(upper.left() + text_run(painter, name_room, entry.name, "text", bold=True) + 6)
        text_run(painter, upper.translated(0, 0.5), " · ".join([entry.who, *age]), "muted", -2)
        text_run(painter, lower, entry.line, "muted", -1)


class Sidebar(QWidget):
    chosen = Signal(object)  # a target

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        self.rows: list[Entry | str] = []
        self.search = LineField(_("Search history"))
        self.list = short_list(_("Questions and projects"))
        self.list.setItemDelegate(_Painter(self))
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.currentRowChanged.connect(self._choose)
        self.list.clicked.connect(lambda index: self._choose(index.row()))
        self.settings, self.clear = Button(_("Settings")), Button(_("Clear finished"))
        self.setLayout(column(self.search, self.list, row(self.settings, None, self.clear), margins=(10, 10, 11, 10)))
        self._is_filling = False

    def present(self, entries: list[Entry], current: Target | None) -> None:
        rows: list[Entry | str] = []
        for group, members in itertools.groupby(entries, lambda entry: entry.group):
            listed, heading = list(members), _(overview.GROUPS[group])
            rows += [f"{heading}  ·  {len(listed)}" if group == "waiting" else heading, *listed]
        self._is_filling = True
        if list(map(_words, rows)) != list(map(_words, self.rows)):
            position = self.list.verticalScrollBar().value()
            self.list.clear()
            self.rows = rows
            for each in rows:
                item = QListWidgetItem(_words(each), self.list)
                if isinstance(each, str):
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(position)
        self.rows = rows
        targets = [None if isinstance(each, str) else each.target for each in rows]
        if (
            index := targets.index(current) if current is not None and current in targets else -1
        ) != self.list.currentRow():
            self.list.setCurrentRow(index)
        self._is_filling = False
        self.clear.setVisible(any(entry.group == "finished" for entry in entries))
        self.list.viewport().update()

    def _choose(self, index: int) -> None:
        if not self._is_filling and index >= 0 and isinstance(entry := self.rows[index], Entry):
            self.chosen.emit(entry.target)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("sidebar"))
            painter.fillRect(QRect(self.width() - 1, 0, 1, self.height()), theme.colour("border"))


def _words(each: Entry | str) -> str:
    """What a screen reader says."""
    return each if isinstance(each, str) else f"{each.name}, {each.who}, {each.line}"
