"""The editor of a setting that is a list: quick replies, saved prompts or toggles."""

import dataclasses
from collections.abc import Callable
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from feedback_ui.preferences.controls import Key, declaration
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Menu, column, panel, row, short_list
from feedback_ui.widgets.text import LineField, TextField
from inbox import quick_replies
from inbox.store import Store
from settings import file
from settings.i18n import N_, _, ngettext

_FIELDS = {
    "text": N_("Text"),
    "name": N_("Name"),
    "label": N_("Label"),
    "send": N_("Send it at once"),
    "on": N_("On at first"),
}


class ListEditor(QWidget):
    def __init__(self, key: Key, store: Store, put: Callable[[Key, Callable[[], Any]], None]) -> None:
        super().__init__()
        self._key, self._store, self._put = key, store, put
        self._items: list[dict[str, Any]] = []
        self.list = short_list(_(declaration(key).metadata["about"]), framed=True)
        self.list.currentRowChanged.connect(self._show_item)
        self._saver = QTimer(self, singleShot=True, interval=300)
        self._saver.timeout.connect(self._save)
        self.fields = {
            field.name: self._make(field) for field in dataclasses.fields(get_args(declaration(key).type)[0])
        }
        self._form = panel(column(*self.fields.values()))
        reset = Button(_("Reset"))
        reset.clicked.connect(lambda: self._offer_reset(reset))
        buttons = row(
            Button(_("Add"), self.add, icon="plus"),
            Button(_("Remove"), self.remove, icon="close"),
            Button("", lambda: self.move_item(-1), icon="up", name=_("Move up")),
            Button("", lambda: self.move_item(1), icon="down", name=_("Move down")),
            None,
            reset,
        )
        self.setLayout(column(self.list, buttons, self._form, stretch=self.list))

    def reload(self) -> None:
        if not self._saver.isActive() and (items := file.get(self._key)) != self._items:
            self._items = items
            self._fill(max(0, min(self.list.currentRow(), len(items) - 1)))

    def flush(self) -> None:
        if self._saver.isActive():
            self._save()

    def add(self) -> None:
        blank = {name: False if isinstance(field, QCheckBox) else "" for name, field in self.fields.items()}
        self._items.append(blank)
        self._fill(len(self._items) - 1)
        next(iter(self.fields.values())).setFocus()

    def remove(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            del self._items[index]
            self._fill(min(index, len(self._items) - 1))
            self._save()

    def move_item(self, step: int) -> None:
        if (index := self.list.currentRow()) >= 0 and 0 <= index + step < len(self._items):
            self._items.insert(index + step, self._items.pop(index))
            self._fill(index + step)
            self._save()

    def reset(self) -> None:
        self._saver.stop()
        self._put(self._key, lambda: None)

    def _offer_reset(self, button: Button) -> None:
        menu = Menu(self)
        menu.add(_("Replace this list with the one that Handraise comes with"), self.reset)
        menu.drop_from(button)

    def _make(self, field: "dataclasses.Field[Any]") -> QCheckBox | LineField | TextField:
        label = _(_FIELDS[field.name])
        if field.type is bool:
            box = QCheckBox(label)
            box.clicked.connect(lambda: self._change(field.name, box.isChecked()))
            return box
        if field.name != "text":
            line = LineField(label)
            line.textEdited.connect(lambda text: self._change(field.name, text))
            return line
        area = TextField(label)
        area.setPlaceholderText(label)
        area.setFixedHeight(84)
        area.textChanged.connect(lambda: self._change(field.name, area.text()))
        return area

    def _change(self, name: str, value: object) -> None:
        if (index := self.list.currentRow()) >= 0:
            self._items[index][name] = value
            self.list.item(index).setText(self._summary(self._items[index]))
            self._saver.start()

    def _save(self) -> None:
        self._saver.stop()
        self._put(self._key, lambda: self._items)

    def _summary(self, item: dict[str, Any]) -> str:
        words = " ".join(str(next(iter(item.values())) or item["text"]).split())[:44] or "…"
        uses = quick_replies.uses(self._store).get(item["text"], 0)
        return (
            f"{words}  ·  {ngettext('used {count} time', 'used {count} times', uses).format(count=uses)}"
            if uses
            else words
        )

    def _fill(self, current: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([self._summary(item) for item in self._items])
            self.list.setCurrentRow(current)
        self._show_item(self.list.currentRow())

    def _show_item(self, index: int) -> None:
        self._form.setVisible(index >= 0)
        for name, field in self.fields.items() if index >= 0 else ():
            with QSignalBlocker(field):
                if isinstance(field, QCheckBox):
                    field.setChecked(self._items[index][name])
                elif isinstance(field, TextField):
                    field.setPlainText(self._items[index][name])
                else:
                    field.setText(self._items[index][name])
