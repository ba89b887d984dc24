"""Notices the person's first key, click, scroll or drop, anywhere in the application."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal
from PySide6.QtGui import QInputMethodEvent

_Type = QEvent.Type
# A key that is a shortcut arrives only as ShortcutOverride.
_SIGNS = {
    _Type.KeyPress,
    _Type.ShortcutOverride,
    _Type.MouseButtonPress,
    _Type.Wheel,
    _Type.TouchBegin,
    _Type.DragEnter,
}


class Activity(QObject):
    noticed = Signal()
    _is_watching = False

    def watch(self, wanted: bool) -> None:
        """Start or stop watching. A filter in Python slows every event, so it is on only while needed."""
        if wanted != self._is_watching and (application := QCoreApplication.instance()):
            self._is_watching = wanted
            (application.installEventFilter if wanted else application.removeEventFilter)(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_composing = isinstance(event, QInputMethodEvent) and (event.preeditString() or event.commitString())
        if is_composing or (isinstance(event, QEvent) and event.type() in _SIGNS):
            self.watch(False)
            self.noticed.emit()
        return False
