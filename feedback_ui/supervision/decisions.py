"""What was decided while the person was away."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import column, discard, panel, row
from feedback_ui.widgets.text import Label, OneLine
from settings.i18n import _
from supervisor.rounds import Decision


class Decisions(QWidget):
    acknowledged, reshaped = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.summary, self.fold = OneLine("", "warning", -1), Button(_("Show"), self._draw)
        self.fold.setCheckable(True)
        self.accept = Button(_("OK"), self.acknowledged.emit)
        self.list: QWidget | None = None
        self._decisions: list[Decision] = []
        self._column = column(row(self.summary, self.fold, self.accept, spacing=2, stretch=self.summary), spacing=0)
        self.setLayout(self._column)
        self.hide()

    def present(self, summary: str, decisions: list[Decision]) -> None:
        self.summary.set_text(summary)
        if decisions != self._decisions:
            self._decisions = decisions
            self.setVisible(bool(decisions))
            self._draw()

    def _draw(self) -> None:
        if self.list:
            discard(self.list)
        self.list = None
        if self.fold.isChecked():
            self.list = panel(column(*map(_entry, self._decisions), spacing=8, margins=(0, 2, 6, 6)))
            self._column.addWidget(self.list)
            self.list.show()
        self.reshaped.emit()


def _entry(decision: Decision) -> QWidget:
    heading = OneLine(f"{decision.time} · {decision.verdict} · {decision.title}", "muted", -2)
    return panel(column(heading, Label(decision.instruction, step=-1) if decision.instruction else None, spacing=0))
