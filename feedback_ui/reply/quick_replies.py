"""The two rows under the reply box: quick replies, and toggles that append a line."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import column
from feedback_ui.widgets.strip import Strip
from feedback_ui.widgets.text import tooltip
from inbox import quick_replies
from inbox.store import Store
from settings import file
from settings.schema import QuickReply, Toggle


class QuickReplies(QWidget):
    chosen = Signal(QuickReply)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._quick_shown: tuple[QuickReply, ...] | None = None
        self._toggles_shown: tuple[Toggle, ...] | None = None
        self.quick, self.toggles = Strip(), Strip()
        self.setLayout(column(self.quick, self.toggles, spacing=4))

    def refresh(self) -> None:
        if (quick := quick_replies.ordered(self._store, file.current().replies.quick)) != self._quick_shown:
            self._quick_shown = quick
            self.quick.set_buttons([self._quick_button(each) for each in quick])
        if (toggles := file.current().replies.toggles) != self._toggles_shown:
            self._toggles_shown = toggles
            self.toggles.set_buttons([self._toggle_button(each) for each in toggles])
        for button, toggle in zip(self.toggles.buttons, quick_replies.toggles(self._store), strict=False):
            button.setChecked(toggle.on)

    def _quick_button(self, quick: QuickReply) -> Button:
        label, choose = " ".join(quick.text[:200].split()), functools.partial(self.chosen.emit, quick)
        button = Button(label, choose, "chip", icon="send" if quick.send else "", deliberate=quick.send)
        button.setToolTip(tooltip(quick.text) if len(quick.text) > 30 else "")
        return button

    def _toggle_button(self, toggle: Toggle) -> Button:
        button = Button(toggle.label, kind="toggle")
        button.setToolTip(tooltip(toggle.text))
        button.clicked.connect(lambda: quick_replies.switch(self._store, toggle.text, button.isChecked()))
        return button
