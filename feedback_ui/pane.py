"""One question or one project: the header, what there is to read, and the reply under it."""

import functools
import itertools
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from feedback_ui import editor
from feedback_ui.document.find import FindBar
from feedback_ui.document.history import HistoryPage
from feedback_ui.document.message import MessageView
from feedback_ui.document.view import ZOOMS
from feedback_ui.header import Header
from feedback_ui.reply.area import ReplyArea
from feedback_ui.theme import theme
from feedback_ui.widgets.layout import Menu, column, panel
from inbox import views
from inbox.models import Question, Request, Target
from inbox.overview import Entry
from inbox.store import Store
from settings.i18n import _

_MESSAGE_SHARE = 0.42  # of the height, that options and a long reply leave to a long message
_HISTORY_SHARE = 0.55
_LOW = 440
_SHORT_MESSAGE = 3_000


class Pane(QWidget):
    asked_for = Signal(object)  # a target that the person wants to see

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.project: str | None = None
        self._dragged_height = 0
        self.header, self.message, self.history = Header(), MessageView(), HistoryPage(store)
        self.find_bar, self.area = FindBar(self.message), ReplyArea(store)
        self._splitter = QSplitter(Qt.Orientation.Vertical)
        self._splitter.addWidget(panel(column(self.find_bar, self.message, self.history, spacing=0)))
        self._splitter.addWidget(self.area)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.setHandleWidth(6)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.splitterMoved.connect(self._on_drag)
        self.setLayout(column(self.header, self._splitter, spacing=0, stretch=self._splitter))
        self.history.hide()
        self._fitter = QTimer(self, singleShot=True, interval=0)
        self._fitter.timeout.connect(self._fit)

        self.header.copy.clicked.connect(self.copy_message)
        self.header.history.clicked.connect(lambda: self.show_history(self.header.history.isChecked()))
        self.message.commented.connect(self.area.composer.comments.begin)
        self.area.reshaped.connect(self._fitter.start)
        self.area.edited.connect(self._mark_quotes)
        for view in (self.message, self.history.view):
            view.zoom = store.recall("zoom", 0)
            view.followed.connect(self._follow)
            view.typed.connect(self._type_into_reply)
            view.zoomed.connect(self.zoom)

    @property
    def target(self) -> Target | None:
        return self.area.target

    @property
    def question(self) -> Question | None:
        return self.area.question

    @property
    def shows_history(self) -> bool:
        return not self.history.isHidden()

    def present(self, target: Target | None) -> None:
        """Show a target, or with None the history of all projects."""
        exchange = self._store.history.exchange(target) if isinstance(target, int) else None
        question = exchange.question if exchange else None
        self.project = question.project if question else None if target is None else str(target)
        self.find_bar.dismiss()
        self.area.present(target, self.project or "", question, exchange.request if exchange else Request(""))
        self.area.setVisible(target is not None)
        self.header.copy.setVisible(question is not None)
        self.header.history.setVisible(question is not None)
        self.show_history(question is None)
        self._fit()
        if exchange:
            self.message.show_exchange(exchange, views.earlier(self._store, exchange.question))
            if self.area.choices.height() < self.area.choices.sizeHint().height():
                self._fit()  # a short message leaves them more

    def put_away(self) -> None:
        """Let go of what is on show, once the window is hidden."""
        self.area.present(None, "", None, Request(""))
        self.message.forget()

    def refresh(self, entries: list[Entry]) -> None:
        before = self.question
        question = self._store.questions.find(before.id) if before else None
        if before and question is None:  # deleted from history
            self.present(before.project or None)
            return
        if (
            before
            and question
            and (question.times_asked, question.status.is_open) != (before.times_asked, before.status.is_open)
        ):
            exchange = self._store.history.exchange(question.id)
            self.message.show_exchange(exchange, views.earlier(self._store, question))
            self.area.show_choices(question, exchange.request)
        self.area.refresh(question)
        entry = next((each for each in entries if each.target == self.target), None)
        self.header.present(self.project, question, self.area.item, entry.group if entry else "finished")
        if self.shows_history:
            self.history.reload()

    def show_history(self, shown: bool, words: str = "") -> None:
        self.header.history.setChecked(shown)
        self.history.setVisible(shown)
        self.message.setVisible(not shown)
        self._fitter.start()
        if shown:
            self.find_bar.dismiss()
            self.history.show_project(self.project, words)

    def focus_reply(self) -> None:
        (self.history.search if self.target is None else self.area.composer.box).setFocus()

    def swap_focus(self) -> None:
        view = self.history.view if self.shows_history else self.message
        if view.hasFocus():
            self.focus_reply()
        else:
            view.setFocus()

    def start_find(self) -> None:
        if self.shows_history:
            self.history.search.setFocus()
        else:
            self.find_bar.start()

    def copy_message(self) -> None:
        if self.message.exchange:
            QApplication.clipboard().setText(self.message.exchange.request.message)
            self.header.copy.relabel(_("Copied"))
            QTimer.singleShot(1200, self, lambda: self.header.copy.relabel(_("Copy")))

    def zoom(self, step: int) -> None:
        """Zoom by a step, or with 0 go back to the font size of the settings."""
        if (zoom := self.message.zoom + step if step else 0) in ZOOMS:
            self.message.set_zoom(zoom)
            self.history.view.set_zoom(zoom)
            self._store.remember("zoom", zoom)

    def fill_menu(self, menu: Menu) -> None:
        if self.question and not self.shows_history:
            menu.add(_("Show the source"), self.message.toggle_source, "Ctrl+U", self.message.shows_source)
            menu.add(_("Find in the message"), self.start_find, "Ctrl+F")
            for number, box in enumerate(self.message.builder.boxes[:9], 1):
                label = _("Copy code block {number}: {label}").format(number=number, label=box.label or box.source[:30])
                menu.add(label, functools.partial(self.message.copy_box, box))
        self.area.supervision.fill_menu(menu)
        menu.add(_("Zoom in"), lambda: self.zoom(1), "Ctrl++")
        menu.add(_("Zoom out"), lambda: self.zoom(-1), "Ctrl+-")
        if "dismiss" in self.area.item.actions:
            menu.addSeparator()
            menu.add(_("Dismiss without an answer"), self.area.dismiss, "Ctrl+W")

    def order_tabs(self) -> None:
        """Set the order of the Tab key. Rows are made as they are needed, which would put them last."""
        area, composer = self.area, self.area.composer
        chain = [
            self.message,
            *area.choices.in_order(),
            *(widget for row in composer.comments.shown for widget in (row.field, row.remove)),
            composer.box,
            *composer.thumbnails.shown,
            *composer.tools,
            composer.done,
            composer.send,
            *area.quick_replies.quick.buttons,
            *area.quick_replies.toggles.buttons,
        ]
        for first, second in itertools.pairwise(chain):
            QWidget.setTabOrder(first, second)

    def _follow(self, kind: str, target: str) -> None:
        with self.area.reporting():
            if kind == "history":
                self.show_history(True)
            elif kind == "question":
                self.asked_for.emit(int(target))
            elif kind == "image":
                from feedback_ui.document.preview import Preview

                Preview(self, Path(target)).show()
            elif kind == "place" and self.question and not self.shows_history:
                editor.open_place(self.question, target)
            elif kind == "place" and (asked := self.history.question_at_caret()):
                editor.open_place(asked, target)

    def _type_into_reply(self, event: QKeyEvent) -> None:
        self.focus_reply()
        if field := self.window().focusWidget():
            QApplication.sendEvent(field, event)

    def _mark_quotes(self) -> None:
        comments = self.area.composer.comments.read()
        lines = [line for comment in comments if not comment.place for line in comment.quote.splitlines()[:20]]
        self.message.mark("selection", [line for line in lines if len(line) > 3])

    def _on_drag(self) -> None:
        self._dragged_height = self.area.height()

    def _fit(self) -> None:
        """Give the reply the height that it asks for, unless that would crowd the message out."""
        self.header.setFixedHeight(theme.size + (19 if self.height() < _LOW else 33))
        self.area.set_compact(self.height() < _LOW)
        total = self.height() - self.header.height() - self._splitter.handleWidth()
        reading = total * (_HISTORY_SHARE if self.shows_history else _MESSAGE_SHARE)
        is_short = self.message.document().characterCount() < _SHORT_MESSAGE  # measuring lays all of it out
        if is_short and self.message.is_complete and self.message.exchange and not self.shows_history:
            reading = min(reading, self.message.document().size().height())
        height = max(min(self.area.wanted_height(self.width()), total - int(reading)), self._dragged_height)
        self._splitter.setSizes([total - height, height])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        self._fitter.start()
