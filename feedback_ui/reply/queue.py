"""A project's queued notes."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from feedback_ui import placement
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Menu, Rows, column, panel, row, shortcut
from feedback_ui.widgets.text import OneLine, TextField
from inbox import notes
from inbox.models import Agent, Note
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _, ngettext


class NoteQueue(Rows):
    rescued = Signal(str, str)  # an edit that could not be saved, and why

    def __init__(self, store: Store) -> None:
        super().__init__(spacing=0, tallest=200)
        self._store = store
        self._shown: tuple[list[Note], list[Note], list[Agent]] = [], [], []

    def present(self, project: str, *, with_sent: bool) -> bool:
        """Show the notes, and return whether anything changed."""
        queued = notes.queued(self._store, project)
        sent = self._store.notes.sent(project) if with_sent else []
        state = queued, sent, self._store.agents.connected(project) if queued else []
        if state == self._shown:
            return False
        self._shown = state
        self.clear()
        if queued or sent:
            count = ngettext("{count} note queued", "{count} notes queued", len(queued)).format(count=len(queued))
            title = OneLine(count, "muted", -1)
            more = Button("", icon="more", name=_("More about notes"))
            more.clicked.connect(lambda: self._show_menu(more, project))
            self.add(panel(row(title, more, stretch=title)))
        for note in queued:
            self.add(self._row(note))
        self.settle()
        return True

    def _row(self, note: Note) -> QWidget:
        words, present = OneLine(_summary(note)), self._shown[2]
        buttons = [
            Button("", functools.partial(self._edit, note), icon="edit", name=_("Edit")),
            Button("", lambda: notes.pin_to_top(self._store, note.id), icon="top", name=_("Move to the top")),
            Button("", lambda: notes.remove(self._store, note.id), icon="close", name=_("Remove")),
        ]
        if note.held or len(present) > 1:
            named = next((agent.label for agent in present if agent.id == note.recipient), "")
            choose = Button(_("Confirm who gets it") if note.held else named, kind="chip", icon="send")
            choose.clicked.connect(lambda: self._choose_recipient(choose, note))
            buttons.insert(0, choose)
        return panel(row(words, *buttons, spacing=2, stretch=words))

    def _choose_recipient(self, button: Button, note: Note) -> None:
        menu = Menu(self)
        options: dict[str | None, str] = {agent.id: agent.label for agent in self._shown[2]}
        for agent, label in (options or {None: _("The project's next agent")}).items():
            menu.add(label, functools.partial(notes.confirm, self._store, note.id, agent))
        menu.drop_from(button)

    def _show_menu(self, button: Button, project: str) -> None:
        menu = Menu(self)
        queued, sent, _present = self._shown
        menu.add(_("Empty the queue"), lambda: notes.empty(self._store, project)).setEnabled(bool(queued))
        for note in sent:
            label = _("Send again: {note}").format(note=_summary(note))
            menu.add(label, functools.partial(notes.send_again, self._store, note.id))
        menu.drop_from(button)

    def _edit(self, note: Note) -> None:
        dialog, field = QDialog(self), TextField(_("Note"))
        dialog.setWindowTitle(_("Edit the note"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        field.setPlainText(note.reply.text)
        buttons = row(None, Button(_("Cancel"), dialog.reject, "plain"), Button(_("Save"), dialog.accept, "primary"))
        dialog.setLayout(column(field, buttons, spacing=12, margins=(16, 16, 16, 16)))
        shortcut(dialog, "Ctrl+Return Ctrl+Enter", dialog.accept)

        def save() -> None:
            try:
                notes.edit(self._store, note.id, field.text())
            except HandraiseError as error:
                self.rescued.emit(field.text(), str(error))

        dialog.accepted.connect(save)
        placement.fit(dialog, 480, 260)
        dialog.open()


def _summary(note: Note) -> str:
    reply, count = note.reply, len(note.reply.images)
    pictures = ngettext("{count} image", "{count} images", count).format(count=count) if count else ""
    return "  ·  ".join(filter(None, (pictures, reply.text[:400], *(comment.text for comment in reply.comments))))
