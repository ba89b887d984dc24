"""The settings, page by page. A change is saved, and holds everywhere, as it is made."""

import dataclasses
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QScrollArea, QStackedWidget, QWidget

from feedback_ui import placement
from feedback_ui.preferences.controls import Control, Key, control
from feedback_ui.preferences.lists import ListEditor
from feedback_ui.preferences.updates import Updates
from feedback_ui.widgets.banner import Banner
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Item, column, panel, row, short_list
from feedback_ui.widgets.text import Label, LineField, OneLine
from inbox.store import Store
from settings import file, paths
from settings.errors import HandraiseError
from settings.i18n import _


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent)
        self.setObjectName("settings")
        self.setWindowTitle(_("Handraise settings"))
        self._store = store
        self.controls: dict[str, Control] = {}
        self.lists: dict[str, ListEditor] = {}
        self.problem = Banner()
        self.contents, self._pages = short_list(_("Pages")), QStackedWidget()
        self.contents.setFixedWidth(160)
        self.contents.currentRowChanged.connect(self._pages.setCurrentIndex)
        setting, supervisor = self._setting, dataclasses.fields(file.current().supervisor)
        look = ("language", "window.theme", "window.font_size", "window.attention", "window.sound", "window.editor")
        self._add_page(_("Window"), *map(setting, (*look, "window.prewarm")), None)
        self._add_page(_("Quick replies"), self._list("replies.quick"), setting("replies.sort_by_use"))
        self._add_page(_("Saved prompts"), self._list("replies.prompts"))
        self._add_page(_("Toggles"), self._list("replies.toggles"))
        self._add_page(_("Images"), setting("images.max_side"), setting("images.capture_delay"), None)
        self._add_page(_("Inbox"), setting("history.retention_days"), setting("waiting.max_timeouts"), None)
        self._add_page(_("Clients"), *map(setting, ("prompts.grace", "prompts.not_from", "prompts.not_in")), None)
        self._add_page(_("Supervision"), *(setting(f"supervisor.{field.name}") for field in supervisor), None)
        self._add_page(
            _("Web"), *map(setting, ("window.surface", "web.port", "openai.enabled", "openai.timeout")), None
        )
        self._add_page(_("Updates"), Updates(), setting("update.check"), None)
        self.contents.setCurrentRow(0)
        where = OneLine(str(paths.settings_file()), "muted", -2)
        foot = row(where, Button(_("Close"), self.accept, "plain"), spacing=12, margins=(8, 0, 10, 0), stretch=where)
        pages = row(self.contents, self._pages, spacing=12)
        self.setLayout(column(pages, self.problem, foot, spacing=10, margins=(12, 14, 8, 12), stretch=pages))
        placement.fit(self, 720, 520)
        self.reload()

    def reload(self) -> None:
        """Show the file as it is now: a command or an editor may have changed it."""
        for each in self.controls.values():
            each.reload()
        for editor in self.lists.values():
            editor.reload()
        self.problem.say("\n".join(problem.text for problem in file.load().problems[:3]), "danger")

    def done(self, result: int) -> None:
        self.contents.setFocus()  # a field saves when it loses the focus
        for editor in self.lists.values():
            editor.flush()
        super().done(result)

    def _put(self, key: Key, read: Callable[[], Any]) -> None:
        try:
            file.put(key, read())
        except HandraiseError as error:
            self.problem.say(str(error), "danger")
        else:
            self.reload()

    def _setting(self, name: str) -> Item:
        made = self.controls[name] = control(file.parse_key(name), self._put)
        if not made.about:
            return made.widget
        label = Label(made.about)
        made.widget.setAccessibleName(made.about)
        if isinstance(made.widget, LineField):
            return column(label, made.widget, spacing=4)
        return row(label, made.widget, spacing=16, stretch=label)

    def _list(self, name: str) -> ListEditor:
        self.lists[name] = ListEditor(file.parse_key(name), self._store, self._put)
        return self.lists[name]

    def _add_page(self, title: str, *items: Item) -> None:
        page = QScrollArea(widgetResizable=True)
        page.setFrameShape(QScrollArea.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setWidget(panel(column(*items, spacing=14, margins=(6, 0, 10, 0))))
        self._pages.addWidget(page)
        self.contents.addItem(title)
