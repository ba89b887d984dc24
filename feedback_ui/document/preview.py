"""An image that can no longer be changed, at full size."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from feedback_ui import pixels, placement
from feedback_ui.tasks import in_background
from feedback_ui.widgets.layout import row
from feedback_ui.widgets.painting import CENTRE
from feedback_ui.widgets.text import Label
from settings.i18n import _


class Preview(QDialog):
    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(path.name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.picture = Label(_("Loading…"), "muted")
        self.picture.setAlignment(CENTRE)
        scroller = QScrollArea()
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidgetResizable(True)
        scroller.setWidget(self.picture)
        self.setLayout(row(scroller))
        placement.fit(self, 1100, 760)
        in_background(self, lambda: pixels.load_scaled(path, 8000, 8000), self._show, self.picture.setText)

    def _show(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))
        self.picture.setMinimumSize(image.deviceIndependentSize().toSize())
