"""A sentence in a frame, with buttons."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import discard, row
from feedback_ui.widgets.painting import rounded, smooth_painter
from feedback_ui.widgets.text import Label


class Banner(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._label = Label(step=-1)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._label.setContentsMargins(0, 4, 0, 4)
        self._buttons: list[Button] = []
        self._row = row(self._label, spacing=2, margins=(13, 4, 6, 4), stretch=self._label)
        self.setLayout(self._row)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(
        self, text: str, colour: str = "warning", actions: Mapping[str, Callable[[], object]] | None = None
    ) -> None:
        """Show a sentence with its buttons, or hide if there is none."""
        if text == self.text and list(actions or ()) == [button.label for button in self._buttons]:
            return
        self._label.setText(text)
        self._label.recolour(colour)
        while self._buttons:
            discard(self._buttons.pop())
        for label, action in (actions or {}).items():
            self._buttons.append(Button(label, action, "chip"))
            self._row.addWidget(self._buttons[-1])
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            rounded(painter, QRectF(self.rect()), 8, border="border")
