"""The file picker: the system's own where Qt finds one, and else Qt's, made to match the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, QUrl
from PySide6.QtWidgets import QFileDialog, QSplitter, QWidget

from content.picture import SUFFIXES
from feedback_ui import placement
from settings.i18n import _

_Place = QStandardPaths.StandardLocation
_PLACES = (_Place.HomeLocation, _Place.DesktopLocation, _Place.PicturesLocation, _Place.DownloadLocation)


def pick_files(parent: QWidget, project: str, done: Callable[[list[Path]], None]) -> None:
    dialog = QFileDialog(parent, _("Attach"), project)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setOptions(QFileDialog.Option.HideNameFilterDetails | QFileDialog.Option.ReadOnly)
    dialog.setNameFilters([f"{_('Images')} ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})", f"{_('All files')} (*)"])
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("Folder"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileName, _("Name"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Show"))
    dialog.setViewMode(QFileDialog.ViewMode.List)
    folders = (project, *map(QStandardPaths.writableLocation, _PLACES))
    dialog.setSidebarUrls([QUrl.fromLocalFile(folder) for folder in folders if folder and Path(folder).is_dir()])
    dialog.filesSelected.connect(lambda names: done(list(map(Path, names))))
    placement.fit(dialog, 760, 480)
    dialog.open()
    if splitter := dialog.findChild(QSplitter):
        splitter.setSizes([170, 570])
