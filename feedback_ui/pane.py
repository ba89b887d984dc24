"""One question, conversation or project: the header, what there is to read, and the reply under it."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from feedback_ui import conversation_menu, editor, terminal
from feedback_ui.document.find import FindBar
from feedback_ui.document.history import HistoryPage
from feedback_ui.document.message import MessageView
from feedback_ui.document.view import ZOOMS
from feedback_ui.header import Header
from feedback_ui.reply.area import ReplyArea
from feedback_ui.theme import theme
from feedback_ui.widgets.layout import Menu, column, panel
from inbox import conversations, threads, views
from inbox.models import Exchange, Question, Refused, Reply, Request, Target
from inbox.store import Store
from settings.i18n import _

_MESSAGE_SHARE = 0.42  # of the height, that options and a long reply leave to a long message
_HISTORY_SHARE = 0.55
_LOW = 440
_SHORT_MESSAGE = 3_000


class Pane(QWidget):
    asked_for = Signal(object, str)  # a target that the person wants to see, and the words that they searched for

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.project: str | None = None
        self._dragged_height, self._thread_length = 0, threads.AT_FIRST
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

        self.header.terminal.clicked.connect(lambda: self._follow("terminal", ""))
        self.header.snooze.clicked.connect(self._offer_snooze)
        self.header.copy.clicked.connect(self.copy_message)
        self.header.history.clicked.connect(lambda: self.show_history(self.header.history.isChecked()))
        self.message.commented.connect(self.area.composer.comments.begin)
        self.area.reshaped.connect(self._fitter.start)
        self.area.asked_for.connect(self.asked_for)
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

    def present(self, target: Target | None, words: str = "", when_laid_out: Callable[[], None] | None = None) -> None:
        """Show a target, or with None the history of all projects. `words` are those of the search that found it.

        `when_laid_out` is called once all but the message is in place.
        """
        item = views.Item(title=_("All projects")) if target is None else views.item(self._store, target)
        exchange = self._exchange_of(item)
        self.project, self._thread_length = None if target is None else item.project, threads.AT_FIRST
        self.find_bar.dismiss()
        self.area.present(target, item, exchange.request if exchange and item.question else Request(""))
        self.area.setVisible(target is not None)
        self.header.present(item)
        self.show_history(not item.conversation)
        self._fit()
        if when_laid_out:
            when_laid_out()
        self._show_message(exchange)
        self.message.find_when_written(words.split())
        if exchange and self.area.choices.height() < self.area.choices.sizeHint().height():
            self._fit()  # a short message leaves them more

    def put_away(self) -> None:
        """Let go of what is on show, once the window is hidden."""
        self.area.present(None, views.Item(), Request(""))
        self.message.forget()

    def refresh(self) -> None:
        """Follow what other processes did to what is on show."""
        if self.target is not None:
            self._refresh_item(self.target, self.area.item)
        if self.shows_history:
            self.history.reload()

    def _refresh_item(self, target: Target, before: views.Item) -> None:
        try:
            item = views.item(self._store, target)
        except Refused:  # it was deleted from history, or ended with nothing in it
            conversation = self._store.conversations.find(before.conversation)
            self.present(conversation.target if conversation else before.project or None)
            return
        self.area.refresh(item)
        self.header.present(item)
        if _phase(item) != _phase(before) or (item.conversation and self._is_thread_stale(item)):
            self._show_message(exchange := self._exchange_of(item))
            if exchange and item.question:
                self.area.show_choices(item.question, exchange.request)

    def _is_thread_stale(self, item: views.Item) -> bool:
        shown = self.message.exchange
        if shown is None or self._store.questions.find(shown.question.id) is None:
            return shown is not None
        has_new_notes = threads.notes_with(self._store, shown.question) != shown.notes
        has_new_reply = self._store.questions.reply(shown.question.id) != shown.reply
        return has_new_notes or has_new_reply or self._thread_of(shown) != self.message.thread_shown

    def _exchange_of(self, item: views.Item) -> Exchange | None:
        """A question's exchange, or a conversation's last one."""
        question_id = item.question.id if item.question else item.last_exchange
        exchange = None if question_id is None else self._store.history.exchange(question_id)
        if exchange is None:
            return None
        draft = Reply() if item.question else exchange.draft  # a question's own is in the reply box
        return replace(exchange, draft=draft, notes=threads.notes_with(self._store, exchange.question))

    def _thread_of(self, exchange: Exchange) -> threads.Thread:
        return threads.before(self._store, exchange.question.conversation, exchange.question.id, self._thread_length)

    def _show_message(self, exchange: Exchange | None) -> None:
        if exchange:
            self.message.show_exchange(exchange, self._thread_of(exchange))
        else:
            self.message.forget(_("This agent has not asked anything yet.") * bool(self.area.item.conversation))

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
        item, exchange = self.area.item, None if self.shows_history else self.message.exchange
        if item.conversation:
            if item.terminal:
                menu.add(_("Go to terminal"), self.header.terminal.click, "Ctrl+T")
            conversation_menu.fill(menu, self, self._store, item)
            if item.project:
                menu.add(_("Write to the project"), lambda: self.asked_for.emit(item.project, ""))
            menu.add(_("History"), self.header.history.click, "Ctrl+Shift+H", self.shows_history)
            menu.addSeparator()
        if exchange:
            if threads.words_to_reuse(self._store, exchange.question.id):
                menu.add(_("Use the reply again"), functools.partial(self._follow, "reuse", str(exchange.question.id)))
            if not exchange.question.status.is_open:
                menu.add(
                    _("Delete this exchange…"), functools.partial(self._follow, "delete", str(exchange.question.id))
                )
            menu.add(_("Copy the whole message"), self.copy_message, "Ctrl+Shift+C")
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
            menu.add(
                item.actions["dismiss"]
                if item.question and item.question.is_dialog
                else _("Dismiss without an answer"),
                self.area.dismiss,
                "Ctrl+W",
            )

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
            composer.leave,
            composer.done,
            composer.send,
            *area.quick_replies.quick.buttons,
            *area.quick_replies.toggles.buttons,
        ]
        for first, second in itertools.pairwise(chain):
            QWidget.setTabOrder(first, second)

    def _follow(self, kind: str, target: str) -> None:
        with self.area.reporting():
            if kind == "earlier" and self.message.exchange:
                self._thread_length += threads.STEP
                self._show_message(self.message.exchange)
            elif kind == "later":
                self.asked_for.emit(conversations.get(self._store, self.area.item.conversation).target, "")
            elif kind == "question":
                self.asked_for.emit(int(target), self.history.search.text() if self.shows_history else "")
            elif kind == "terminal" and self.area.item.terminal:
                terminal.go_to(self.area.item.terminal)
            elif kind == "reuse":
                self.area.composer.box.add_line(threads.words_to_reuse(self._store, int(target)))
            elif kind == "delete":
                conversation_menu.delete_exchange(self, self._store, int(target))
            elif kind == "image":
                from feedback_ui.document.preview import Preview

                Preview(self, Path(target)).show()
            elif kind == "place" and self.message.exchange and not self.shows_history:
                editor.open_place(self.message.exchange.question, target)
            elif kind == "place" and (asked := self.history.question_at_caret()):
                editor.open_place(asked, target)

    def _offer_snooze(self) -> None:
        conversation_menu.fill_snooze(menu := Menu(self), self, self._store, self.area.item)
        menu.drop_from(self.header.snooze)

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


def _phase(item: views.Item) -> object:
    """What changes when the message or its options have to be shown anew."""
    return (item.question.times_asked, item.question.status.is_open) if item.question else item.last_exchange
