"""A screenshot from the desktop portal, the only way to one on Wayland."""

import os
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtCore import SLOT, QObject, QTimer, QUrl, Signal, Slot
from PySide6.QtDBus import QDBusConnection, QDBusMessage, QDBusPendingCallWatcher

from content import images
from feedback_ui.capture.grab import CaptureError, refuse_if_empty
from settings.i18n import _

_SERVICE, _PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
_REQUEST = "org.freedesktop.portal.Request"
_SUCCESS, _CANCELLED = 0, 1
PATIENCE_SECONDS = {False: 20, True: 180}  # our window is hidden during the first; the second waits for the person


class Request(QObject):
    """Sends one of its signals, once."""

    taken = Signal(str)  # the file's URI
    cancelled = Signal()
    refused = Signal()  # or never answered
    unavailable = Signal(str)  # why

    def __init__(self, parent: QObject, *, interactive: bool) -> None:
        super().__init__(parent)
        self._interactive = interactive
        self._bus = QDBusConnection.sessionBus()
        self._token = f"handraise_{os.urandom(8).hex()}"
        sender = self._bus.baseService().removeprefix(":").replace(".", "_")
        self._handle = f"{_PATH}/request/{sender}/{self._token}"
        self._deadline = QTimer(self, singleShot=True)
        self._deadline.timeout.connect(self._give_up)

    def send(self) -> None:
        if not self._bus.isConnected():
            self.unavailable.emit(_("no D-Bus session"))
            return
        self._bus.connect(*self._subscription())  # first: the response may overtake the call's own reply
        call = QDBusMessage.createMethodCall(_SERVICE, _PATH, "org.freedesktop.portal.Screenshot", "Screenshot")
        call.setArguments(["", {"handle_token": self._token, "interactive": self._interactive}])
        QDBusPendingCallWatcher(self._bus.asyncCall(call), self).finished.connect(self._called)
        self._deadline.start(round(PATIENCE_SECONDS[self._interactive] * 1000))

    def _subscription(self) -> tuple[Any, ...]:
        return _SERVICE, self._handle, _REQUEST, "Response", self, SLOT("_respond(uint,QVariantMap)")

    def _called(self, call: QDBusPendingCallWatcher) -> None:
        if call.isError() and self._deadline.isActive():
            self._end()
            self.unavailable.emit(call.error().name().rpartition(".")[2])

    @Slot("uint", "QVariantMap")
    def _respond(self, code: int, results: dict[str, object]) -> None:
        self._end()
        if code == _SUCCESS and results.get("uri"):
            self.taken.emit(str(results["uri"]))
        elif code == _CANCELLED:
            self.cancelled.emit()
        else:
            self.refused.emit()

    def _give_up(self) -> None:
        self._bus.send(QDBusMessage.createMethodCall(_SERVICE, self._handle, _REQUEST, "Close"))
        self._end()
        self.refused.emit()

    def _end(self) -> None:
        self._deadline.stop()
        self._bus.disconnect(*self._subscription())
        self.deleteLater()


def collect(uri: str) -> Image.Image:
    """Read the portal's file and delete it: it shows the whole desktop, unredacted. For a background thread."""
    path = Path(QUrl(uri).toLocalFile())
    try:
        data = images.read(path)
        path.unlink()
        image = images.decode(data, path.name)
    except (images.ImageError, OSError) as error:
        raise CaptureError(_("The screen could not be captured ({reason}).").format(reason=error)) from error
    refuse_if_empty(image)
    return image
