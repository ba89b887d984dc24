"""The overlays of all screens, as one choice of one region."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QImage, QScreen

from feedback_ui.capture.overlay import Overlay


class Picker(QObject):
    finished = Signal(object)  # the job, or None

    def __init__(self, parent: QObject, screens: list[QScreen]) -> None:
        super().__init__(parent)
        self._overlays = [Overlay(screen) for screen in screens]
        for overlay in self._overlays:
            overlay.confirmed.connect(self._confirm)
            overlay.escaped.connect(self._escape)
            overlay.model.changed.connect(partial(self._keep_one_region, overlay))

    def show(self, frozen: list[QImage]) -> None:
        for overlay, image in zip(self._overlays, frozen, strict=True):
            overlay.freeze(image)
        self._under_pointer().activateWindow()

    def close(self) -> None:
        while self._overlays:
            self._overlays.pop().thaw()

    def _under_pointer(self) -> Overlay:
        if QGuiApplication.platformName().startswith("wayland"):  # it tells no position outside our windows
            return max(self._overlays, key=lambda overlay: overlay.underMouse())
        return max(self._overlays, key=lambda overlay: overlay.screen() is QGuiApplication.screenAt(QCursor.pos()))

    def _chosen(self) -> Overlay | None:
        for overlay in self._overlays:
            overlay.canvas.settle()
        return next((overlay for overlay in self._overlays if overlay.has_region), None)

    def _keep_one_region(self, changed: Overlay) -> None:
        """A region on another screen replaces this one, until this one has marks that would be lost."""
        for other in self._overlays:
            if other is not changed and changed.has_region:
                other.canvas.setEnabled(not changed.has_marks)
                if other.has_region:
                    other.model.start_from(())

    def _confirm(self) -> None:
        if chosen := self._chosen():
            self.finished.emit(chosen.job())
        elif self._overlays:
            whole = self._under_pointer()
            whole.choose_all()
            whole.activateWindow()

    def _escape(self) -> None:
        chosen = self._chosen()
        if chosen and chosen.has_marks and not chosen.is_warned:
            chosen.warn()
        else:
            self.finished.emit(None)
