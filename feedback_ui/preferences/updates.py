"""The version, with Check and Update now."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from feedback_ui.tasks import in_background
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import column, row
from feedback_ui.widgets.text import Label
from install import update
from settings.i18n import _
from settings.product import VERSION


class Updates(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict = Label(_verdict(update.available()) if update.available() else "", "muted")
        self.check = Button(_("Check"), lambda: self._run(lambda: _verdict(update.check())), "plain")
        self.upgrade = Button(_("Update now"), lambda: self._run(update.upgrade), "primary")
        title = Label(f"Handraise {VERSION}", step=2, bold=True)
        self.setLayout(column(title, row(self.check, self.upgrade, None), self.verdict, spacing=10))

    def _run(self, work: Callable[[], str]) -> None:
        self._show(_("Working…"), enabled=False)
        in_background(self, work, self._show, self._show)

    def _show(self, text: str, *, enabled: bool = True) -> None:
        self.verdict.setText(text)
        self.check.setEnabled(enabled)
        self.upgrade.setEnabled(enabled)


def _verdict(newer: str | None) -> str:
    return _("Version {version} is available.").format(version=newer) if newer else _("This is the newest version.")
