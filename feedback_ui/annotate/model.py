"""The state of one annotation: the marks with their history, and the tool in hand."""

from typing import Literal

from PySide6.QtCore import QObject, Signal

from feedback_ui.annotate.drawing import COLOURS
from feedback_ui.annotate.marks import Kind, Marks

Tool = Kind | Literal["select"]


class AnnotationModel(QObject):
    changing = Signal()  # whatever is half done must be finished now
    changed = Signal()

    def __init__(self, tool: Tool) -> None:
        super().__init__()
        self.tool, self.colour = tool, next(iter(COLOURS))
        self._history: list[Marks] = [()]
        self._now = 0

    @property
    def marks(self) -> Marks:
        return self._history[self._now]

    @property
    def is_modified(self) -> bool:
        return self.marks != self._history[0]

    def start_from(self, marks: Marks) -> None:
        self._history, self._now = [marks], 0
        self.changed.emit()

    def commit(self, marks: Marks) -> None:
        if marks != self.marks:
            self._now += 1
            self._history[self._now :] = [marks]
        self.changed.emit()

    def can_step(self, steps: int) -> bool:
        return 0 <= self._now + steps < len(self._history)

    def step(self, steps: int) -> None:
        """Undo with -1, or redo with 1."""
        self.changing.emit()
        if self.can_step(steps):
            self._now += steps
            self.changed.emit()

    def set_tool(self, tool: Tool) -> None:
        self.changing.emit()
        self.tool = tool
        self.changed.emit()

    def set_colour(self, colour: str) -> None:
        self.colour = colour
        self.changed.emit()
