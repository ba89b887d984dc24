"""The top-level window as the desktop sees it: where it is, whether it is on top, and how it comes and goes."""

import contextlib
import sys
import time

from PySide6.QtCore import QEvent, QRect, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from feedback_ui import placement
from inbox.store import Store, StoreError

_DEFAULT_GEOMETRY = (-9999, -9999, 620, 700)  # on no screen, so it goes to the middle of one


class Frame(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.is_pinned = False
        self._extra_width = 0
        self._geometry = QRect(*store.recall("geometry", _DEFAULT_GEOMETRY))
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self._place()

    def bring_up(self, *, focus: bool) -> None:
        """Show the window on top, since it cannot count on getting the focus. Once it has had that, it may sink."""
        if self.isMinimized() and not focus:
            # A window manager gives the keyboard to a window that it restores, so the native window is made anew.
            self.hide()
            self.windowHandle().destroy()
            self.windowHandle().setWindowStates(self.windowState() & ~Qt.WindowState.WindowMinimized)
        if not self.isVisible():
            self._place()
        self._stay_on_top(True)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not focus)
        # Qt copies that attribute to the native window only when it makes one, and ours is made ahead of time.
        self.windowHandle().setProperty("_q_showWithoutActivating", not focus)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        was_visible = self.isVisible()
        self.show()
        if was_visible and (focus or sys.platform != "darwin"):  # there, raising activates the application
            self.raise_()
        if focus:
            self.activateWindow()

    def ask_for_attention(self) -> None:
        if self.isVisible() and not self.isActiveWindow():
            QApplication.alert(self)

    def remember_geometry(self) -> None:
        geometry = self.normalGeometry().adjusted(self._extra_width, 0, 0, 0)
        if geometry != self._geometry and geometry.isValid():
            self._geometry = geometry
            with contextlib.suppress(StoreError):
                self.store.remember("geometry", geometry.getRect())

    def set_pinned(self, pinned: bool) -> None:
        self.is_pinned = pinned
        self._stay_on_top(True)

    def widen(self, extra: int) -> None:
        """Grow to the left, so that what the person is looking at stays where it is."""
        change, self._extra_width = extra - self._extra_width, extra
        if change and not self.isMaximized():
            area = placement.usable_area(self.screen() if self.isVisible() else None)
            self.setGeometry(placement.within(self.geometry().adjusted(-change, 0, 0, 0), area))

    def _place(self) -> None:
        wanted = placement.within(self._geometry.adjusted(-self._extra_width, 0, 0, 0), placement.usable_area())
        if wanted != self.geometry():
            self.setGeometry(wanted)

    def _stay_on_top(self, on: bool) -> None:
        # On the native window: QWidget.setWindowFlag would destroy it and make another.
        self.winId()
        if bool(self.windowHandle().flags() & Qt.WindowType.WindowStaysOnTopHint) != on:
            self.windowHandle().setFlag(Qt.WindowType.WindowStaysOnTopHint, on)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.setProperty("activated_at", time.monotonic())
        elif event.type() == QEvent.Type.ActivationChange and self.isVisible():
            QTimer.singleShot(100, self, self._sink)

    def _sink(self) -> None:
        """Stop staying on top once the person has turned to another program."""
        if self.isVisible() and not self.is_pinned and QApplication.activeWindow() is None:
            self._stay_on_top(False)
