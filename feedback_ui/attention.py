"""The tray icon, the system's notification and the sound."""

import html
import shutil
import sys

from PySide6.QtCore import QObject, QProcess, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from feedback_ui.theme import theme
from feedback_ui.widgets.painting import CENTRE, smooth_painter
from settings.i18n import _, ngettext
from settings.product import ASSETS

_PLAYERS = ("afplay", "pw-play", "paplay", "aplay")  # the Essentials build of Qt has no sound


def app_icon(count: int = 0) -> QIcon:
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with smooth_painter(pixmap) as painter:
        theme.draw_icon(painter, "handraise", "accent", QRectF(pixmap.rect()))
        if count:
            badge, font = QRectF(48, 48, 80, 80), painter.font()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("#d92d33"))  # on the system's panel, whatever our theme
            painter.drawEllipse(badge)
            font.setPixelSize(58 if count < 10 else 46)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(badge, CENTRE, str(min(count, 99)))
    return QIcon(pixmap)


class Attention(QObject):
    opened = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.count = -1
        self._tray: QSystemTrayIcon | None = None
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._menu = QMenu()
            self._menu.addAction(_("Show the window")).triggered.connect(self.opened)
            self._tray = QSystemTrayIcon(app_icon(), self)
            self._tray.setContextMenu(self._menu)
            self._tray.activated.connect(self._on_tray_click)
            self._tray.messageClicked.connect(self.opened)
            self._tray.show()

    def show_count(self, count: int) -> None:
        if count != self.count and self._tray:
            waiting = ngettext("{count} question waiting", "{count} questions waiting", count).format(count=count)
            self._tray.setIcon(app_icon(count))
            self._tray.setToolTip(f"Handraise: {waiting}")
        self.count = count

    def notify(self, project: str, who: str, *, has_finished: bool = False) -> bool:
        """Show a notification, and return whether there is a way to. A lock screen may show it, so it has no text."""
        body = _("{who} in {project} has finished.") if has_finished else _("{who} in {project} has a question.")
        body = body.format(who=who, project=project)
        if sys.platform == "linux" and (sender := shutil.which("notify-send")):
            return QProcess.startDetached(
                sender, ["--app-name=Handraise", "--", "Handraise", html.escape(body, False)]
            )[0]
        if self._tray:
            self._tray.showMessage(
                "Handraise", html.escape(body, False) if sys.platform == "linux" else body, app_icon()
            )
        return self._tray is not None

    def chime(self) -> None:
        sound = str(ASSETS / "chime.wav")
        if sys.platform == "win32":
            import winsound

            winsound.PlaySound(sound, winsound.SND_FILENAME | winsound.SND_ASYNC)
        elif player := next(filter(None, map(shutil.which, _PLAYERS)), None):
            QProcess.startDetached(player, [sound])
        else:
            QApplication.beep()

    def _on_tray_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self.opened.emit()
