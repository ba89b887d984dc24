"""Keeps a window wholly on the screen that has the pointer."""

from PySide6.QtCore import QMargins, QRect
from PySide6.QtGui import QCursor, QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

_FRAME = QMargins(2, 34, 2, 6)  # its real size is not known until the window has been shown


def usable_area(screen: QScreen | None = None) -> QRect:
    screen = screen or QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
    return screen.availableGeometry().marginsRemoved(_FRAME)


def within(wanted: QRect, area: QRect) -> QRect:
    """Pull a rectangle inside the area. One that was somewhere else altogether goes to the middle."""
    rect = QRect(wanted.topLeft(), wanted.size().boundedTo(area.size()))
    if not area.contains(wanted.center()):
        rect.moveCenter(area.center())
    rect.moveLeft(max(area.left(), min(rect.left(), area.right() + 1 - rect.width())))
    rect.moveTop(max(area.top(), min(rect.top(), area.bottom() + 1 - rect.height())))
    return rect


def fit(dialog: QWidget, width: int, height: int) -> None:
    area = usable_area()
    dialog.resize(min(width, area.width()), min(height, area.height()))
