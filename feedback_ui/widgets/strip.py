"""One row of buttons. Those that do not fit go into a menu at its end."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Menu, discard
from settings.i18n import _

_GAP = 6


class Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[Button] = []
        self._more = Button("", self._show_rest, icon="more", name=_("More"))
        self._more.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_buttons(self, buttons: list[Button]) -> None:
        for old in self.buttons:
            discard(old)
        self.buttons = buttons
        for button in buttons:
            button.setParent(self)
        self.updateGeometry()
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(0, self.buttons[0].sizeHint().height() if self.buttons else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        widths = [button.sizeHint().width() for button in self.buttons]
        overflows = sum(widths) + _GAP * (len(widths) - 1) > self.width()
        more, height = self._more.sizeHint().width(), self.sizeHint().height()
        left = end = 0
        for button, width in zip(self.buttons, widths, strict=True):
            fits = left + width <= self.width() - overflows * (more + _GAP)
            button.setGeometry(left, 0, width, height)
            button.setVisible(fits)
            left += width + _GAP
            end = left if fits else end
        self._more.setGeometry(end, 0, more, height)
        self._more.setVisible(overflows)

    def _show_rest(self) -> None:
        menu = Menu(self)
        for button in self.buttons:
            if button.isHidden():
                menu.add(button.label, button.click, checked=button.isChecked() if button.isCheckable() else None)
        menu.drop_from(self._more)
