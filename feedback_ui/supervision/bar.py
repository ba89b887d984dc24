"""The strip above the reply box that shows what supervision is doing."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from feedback_ui.widgets.layout import Menu
from inbox.models import Question
from inbox.store import Store


class SupervisionBar(QWidget):
    reshaped = Signal()
    offered = Signal(str)  # text for the draft on show

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.hide()

    def present(self, project: str, question: Question | None) -> None:
        """Called whenever another question or project is shown, or the store may have changed."""

    def fill_menu(self, menu: Menu) -> None:
        """Adds to the header's menu."""
