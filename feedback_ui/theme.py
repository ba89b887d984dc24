"""The one owner of colours, fonts and icons. The colours are named in assets/themes."""

import functools
import json
import sys
from string import Template

from PySide6.QtCore import QByteArray, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QPalette
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from settings import file, paths
from settings.i18n import language
from settings.product import ASSETS

_Role = QPalette.ColorRole
_ROLES = {
    "window": (_Role.Window, _Role.Base, _Role.Button),
    "surface": (_Role.AlternateBase, _Role.ToolTipBase),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText),
    "muted": (_Role.PlaceholderText,),
    "border": (_Role.Mid, _Role.Dark, _Role.Light, _Role.Midlight),
    "selection": (_Role.Highlight,),
    "accent": (_Role.Link, _Role.LinkVisited, _Role.Accent),
}
# A style sheet can only load an image from a file, so these are written out in their colours.
_SHEET_ICONS = {"check": ("check", "on_accent"), "tick": ("check", "accent")} | {
    name: (name, "muted") for name in ("up", "down", "left", "right")
}
_MONOSPACE = ("Cascadia Mono", "Consolas", "Menlo", "JetBrains Mono", "DejaVu Sans Mono", "Noto Sans Mono")


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.size = 15
        self._applied: tuple[str, int, str] | None = None
        self._colours: dict[str, QColor] = {}
        self._fonts: dict[tuple[int, bool, bool], QFont] = {}

    def apply(self) -> None:
        """Follow the settings and the system. Does nothing if they have not changed."""
        settings, hints = file.current().window, QApplication.styleHints()
        schemes = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        hints.setColorScheme(schemes[settings.theme])  # for the title bar, where the system draws it
        system = "dark" if hints.colorScheme() == Qt.ColorScheme.Dark else "light"
        wanted = (system if settings.theme == "system" else settings.theme, settings.font_size, language())
        if wanted == self._applied:
            return
        self._applied, self.size = wanted, settings.font_size
        named = json.loads((ASSETS / "themes" / f"{wanted[0]}.json").read_bytes())
        self._colours = {name: QColor(value) for name, value in named.items()}
        self._fonts.clear()
        palette = QPalette(self.colour("window"))
        for name, roles in _ROLES.items():
            for role in roles:
                palette.setColor(role, self.colour(name))
        for key, (name, colour) in _SHEET_ICONS.items():
            path = paths.data_dir("theme") / f"{key}-{wanted[0]}.svg"
            if not path.exists() or path.read_bytes() != _svg(name, named[colour]):
                path.write_bytes(_svg(name, named[colour]))
            named[f"icon_{key}"] = path.as_posix()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(palette)
        application.setFont(self.font())
        application.setStyleSheet(Template((ASSETS / "themes/widgets.qss").read_text("utf-8")).substitute(named))
        self.changed.emit()

    def colour(self, name: str) -> QColor:
        return self._colours[name]

    def font(self, step: int = 0, *, bold: bool = False, mono: bool = False) -> QFont:
        """The font that is `step` pixels from the person's font size."""
        if (font := self._fonts.get((step, bold, mono))) is None:
            font = self._fonts[step, bold, mono] = QFont(_families(mono, language()))
            font.setPixelSize(max(6, self.size + step))
            font.setBold(bold)
        return font

    def draw_icon(self, painter: QPainter, name: str, colour: str, rect: QRectF) -> None:
        _renderer(name, self.colour(colour).name()).render(painter, rect)


@functools.cache
def _families(mono: bool, code: str) -> list[str]:
    system = QFontDatabase.systemFont(
        QFontDatabase.SystemFont.FixedFont if mono else QFontDatabase.SystemFont.GeneralFont
    )
    installed = set(QFontDatabase.families())
    # Without a desktop that chooses one, Qt on Linux falls back to the very wide DejaVu Sans.
    unchosen = sys.platform == "linux" and system.family() in ("Sans Serif", "DejaVu Sans")
    preferred = _MONOSPACE if mono else ("Inter", "Noto Sans", "Noto Sans CJK SC") if unchosen else ()
    first = next((name for name in preferred if name in installed), system.family())
    # Named, or Chinese may get the shapes of a Japanese font, and emoji those of a text font.
    chinese = ("Microsoft JhengHei UI", "PingFang TC", "Noto Sans CJK TC")
    if code != "zh_TW":
        chinese = ("Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC")
    return [first, *(name for name in (*chinese, "Noto Color Emoji") if name in installed)]


def _svg(name: str, colour: str) -> bytes:
    return (ASSETS / "icons" / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())


@functools.cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(_svg(name, colour)))


theme = _Theme()
