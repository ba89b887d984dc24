"""A sentence that shows for a moment, also after its window has gone. It takes neither keys nor clicks."""

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from feedback_ui.theme import theme
from feedback_ui.widgets.painting import rounded, smooth_painter, text_run

_AFTER_MS, _SHOWN_MS = 60, 2_500  # the agent gets its answer first
_PADDING = 14


class Toast(QWidget):
    def __init__(self, owner: QWidget) -> None:
        flags = Qt.WindowType
        super().__init__(owner, flags.ToolTip | flags.WindowTransparentForInput | flags.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.text, self._owner, self._over = "", owner, QRect()
        self._starter, self._ender = (QTimer(self, singleShot=True, interval=each) for each in (_AFTER_MS, _SHOWN_MS))
        self._starter.timeout.connect(self._appear)
        self._ender.timeout.connect(self.hide)

    def say(self, text: str) -> None:
        """Show the text near the top of where the owner is now."""
        self.text, self._over = text, QRect(self._owner.mapToGlobal(self._owner.rect().topLeft()), self._owner.size())
        self.setAccessibleName(text)
        self._starter.start()

    def _appear(self) -> None:
        if not self._owner.isVisible() and QApplication.platformName().startswith("wayland"):
            return  # there, it would become a window of its own
        width = min(
            QFontMetrics(theme.font(-1)).horizontalAdvance(self.text) + 2 * _PADDING + 2, self._over.width() - 40
        )
        self.setGeometry(
            self._over.center().x() - width // 2, self._over.top() + theme.size + 40, width, theme.size + 17
        )
        self.show()
        self.update()
        self._ender.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("accent_soft"))
            rounded(painter, QRectF(self.rect()), 0, border="accent")
            text_run(painter, QRectF(self.rect()).adjusted(_PADDING, 0, -_PADDING + 2, 0), self.text, "text", -1)
