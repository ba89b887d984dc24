"""A capture from start to end: our window goes, the screens freeze, the person chooses, the window returns."""

import os
import sys
import time
from collections.abc import Callable

from PIL import Image
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QWidget

from feedback_ui.annotate.editor import edit_new
from feedback_ui.annotate.flatten import Job
from feedback_ui.capture import grab, macos
from feedback_ui.capture.grab import CaptureError, Place
from feedback_ui.capture.picker import Picker
from feedback_ui.tasks import in_background
from settings import file
from settings.i18n import _

HIDING_MS = 250  # no system tells when a window's fade has ended, or when those under it have repainted


def capture(window: QWidget, done: Callable[[Job | None], None], failed: Callable[[str], None]) -> None:
    """Let the person capture a region. Then `done` gets its job, or None for a cancel; or `failed` gets the cause."""
    if sys.platform == "darwin":
        macos.prepare()
    _Capture(window, done, failed).start()


class _Capture(QObject):
    def __init__(self, window: QWidget, done: Callable[[Job | None], None], failed: Callable[[str], None]) -> None:
        super().__init__(window)
        self._window, self._position = window.window(), window.window().pos()
        self._done, self._failed, self._has_ended = done, failed, False
        self._hidden: list[QWidget] = []
        self._places: list[Place] = []
        self._picker: Picker | None = None

    def start(self) -> None:
        for widget in QApplication.topLevelWidgets():
            if widget.isVisible():
                widget.hide()
                if widget.windowType() not in (Qt.WindowType.ToolTip, Qt.WindowType.Popup):
                    self._hidden.append(widget)
        QTimer.singleShot(max(0, file.current().images.capture_delay * 1000 - HIDING_MS), self, self._shoot)

    def _shoot(self) -> None:
        """Take the shot once our window has faded, and build the overlays meanwhile."""
        screens, moment = QGuiApplication.screens(), time.monotonic() + HIDING_MS / 1000
        self._places = [Place(screen.geometry(), screen.devicePixelRatio()) for screen in screens]
        # Under XWayland too: there, X shows only the windows of other X programs.
        if os.environ.get("WAYLAND_DISPLAY") or QGuiApplication.platformName().startswith("wayland"):
            QTimer.singleShot(HIDING_MS, self, lambda: self._ask_portal(interactive=False))
        else:
            in_background(self, lambda: grab.grab(self._places, moment), self._freeze, self._fail)
        self._picker = Picker(self, screens)
        self._picker.finished.connect(self._finish)

    def _freeze(self, frozen: list[QImage]) -> None:
        assert self._picker
        self._picker.show(frozen)

    def _ask_portal(self, *, interactive: bool) -> None:
        from feedback_ui.capture import portal  # QtDBus is for Linux

        def collect(uri: str) -> tuple[Image.Image, list[QImage]]:
            image = portal.collect(uri)
            return image, [] if interactive else grab.split(image, self._places)

        def refused() -> None:
            if interactive:
                self._fail(denial)
            else:  # GNOME asks for its permission only for a program that has the focus, but its own picker needs none
                self._bring_back()
                self._ask_portal(interactive=True)

        def unavailable(reason: str) -> None:
            message = _("Capture on Wayland needs xdg-desktop-portal and your desktop's backend for it ({reason}).")
            self._fail(str(CaptureError(message.format(reason=reason))))

        denial = str(CaptureError(_("The desktop refused the screenshot.")))
        request = portal.Request(self, interactive=interactive)
        request.taken.connect(lambda uri: in_background(self, lambda: collect(uri), self._use_portal_shot, self._fail))
        request.cancelled.connect(lambda: self._finish(None) if interactive else self._fail(denial))
        request.refused.connect(refused)
        request.unavailable.connect(unavailable)
        request.send()

    def _use_portal_shot(self, shot: tuple[Image.Image, list[QImage]]) -> None:
        image, screens = shot
        if screens:
            self._freeze(screens)
        else:  # the person has chosen a part already, or it does not line up with the screens
            self._bring_back()
            edit_new(self._window, _("Screenshot"), image, self._finish)

    def _bring_back(self) -> None:
        if self._picker:
            self._picker.close()
        if self._window.isHidden() and not self._window.isMaximized():
            self._window.move(self._position)  # or the window manager would place it anew
        self._window.show()
        while self._hidden:
            self._hidden.pop().show()
        self._window.raise_()
        self._window.activateWindow()

    def _fail(self, cause: str) -> None:
        self._end(lambda: self._failed(cause))

    def _finish(self, job: Job | None) -> None:
        self._end(lambda: self._done(job))

    def _end(self, report: Callable[[], None]) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._bring_back()
            self.deleteLater()
            report()
