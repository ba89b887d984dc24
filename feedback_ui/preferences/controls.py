"""A control for one setting, made from its declaration. Each writes only its own key, when it is changed."""

import dataclasses
import functools
import os
import shlex
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QStyledItemDelegate, QWidget

from feedback_ui.widgets.text import LineField
from settings import file
from settings.errors import HandraiseError
from settings.i18n import N_, _

Key = tuple[str, ...]
_CHOICES = {
    "auto": N_("Automatic"),
    "system": N_("As the system"),
    "light": N_("Light"),
    "dark": N_("Dark"),
    "focus": N_("Show and focus"),
    "show": N_("Show without focus"),
    "notify": N_("Only notify"),
    "desktop": N_("This window"),
    "web": N_("The web page"),
    "manual": N_("Manual"),
    "semi": N_("Countdown"),
    "": N_("None"),
}
_LANGUAGES = {"en": "English", "zh_CN": "简体中文", "zh_TW": "繁體中文"}


@dataclasses.dataclass
class Control:
    about: str
    widget: QWidget
    show: Callable[[Any], object]
    key: Key

    def reload(self) -> None:
        if not (isinstance(self.widget, LineField | QSpinBox) and self.widget.hasFocus()):
            with QSignalBlocker(self.widget):
                self.show(file.get(self.key))


def declaration(key: Key) -> "dataclasses.Field[Any]":
    section = functools.reduce(getattr, key[:-1], file.current())
    return next(field for field in dataclasses.fields(section) if field.name == key[-1])


def control(key: Key, put: Callable[[Key, Callable[[], Any]], None]) -> Control:
    """Make the widget for one setting. `put` gets the key and a way to read the new value, which may refuse."""
    field = declaration(key)
    about = _(field.metadata["about"])
    if field.type is bool:
        box = QCheckBox(about)
        box.toggled.connect(lambda: put(key, box.isChecked))
        return Control("", box, box.setChecked, key)
    if field.type is int:
        spin = QSpinBox()
        spin.setKeyboardTracking(False)
        spin.setFixedWidth(110)
        spin.setRange(*(field.metadata["between"] or (0, 2**31 - 1)))
        spin.valueChanged.connect(lambda: put(key, spin.value))
        return Control(about, spin, spin.setValue, key)
    if get_origin(field.type) is Literal:
        combo = QComboBox()
        combo.setMinimumWidth(190)
        combo.setItemDelegate(QStyledItemDelegate(combo))
        for value in get_args(field.type):
            combo.addItem(_LANGUAGES.get(value) or (_(_CHOICES[value]) if value in _CHOICES else value), value)
        combo.activated.connect(lambda: put(key, combo.currentData))
        return Control(about, combo, lambda value: combo.setCurrentIndex(combo.findData(value)), key)
    line = LineField()
    read = line.text if field.type is str else lambda: split_command(line.text())
    line.editingFinished.connect(lambda: put(key, read) if line.isModified() else None)
    return Control(
        about, line, lambda value: line.setText(value if isinstance(value, str) else join_command(value)), key
    )


def split_command(text: str) -> list[str]:
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if os.name == "nt" else words.escape  # there a backslash is part of a path
    try:
        return list(words)
    except ValueError as error:
        raise HandraiseError(_("A quotation mark in the command is not closed.")) from error


def join_command(words: list[str]) -> str:
    return " ".join(word if word and not set(word) & set(" \t\n'\"\\") else shlex.quote(word) for word in words)
