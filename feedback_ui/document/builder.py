"""A text document that is written from top to bottom, with notes on what to paint behind each block.

Qt's rich text has no rounded boxes or bars, and its HTML import cannot be stopped half-way, so the document is built
block by block and `DocumentView` paints the decorations.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFontMetricsF,
    QImage,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextOption,
)

from feedback_ui.theme import theme

Bars = tuple[tuple[float, str], ...]  # from the left: a position and a colour


class Style(NamedTuple):
    colour: str = "text"  # none holds the place of something that is painted
    step: int = 0
    bold: bool = False
    italic: bool = False
    struck: bool = False
    mono: bool = False
    fill: str = ""


@dataclass
class Box:
    """The frame of a code block; `first` and `last` are block numbers."""

    first: int
    last: int
    left: float
    source: str
    label: str


@dataclass
class Bubble:
    """The shape behind a reply in the thread; `first` and `last` are block numbers."""

    first: int
    last: int
    left: float
    fill: str


@dataclass(slots=True)
class Decor:
    box: Box | None = None
    row: str = ""  # the colour behind a diff line
    bars: Bars = ()
    left: float = 0
    checked: bool | None = None  # a task
    rule: bool = False
    path: str = ""  # with `line`: where in a file the block is from
    line: int = 0
    bubble: Bubble | None = None


class DocumentBuilder:
    def __init__(self, document: QTextDocument, zoom: int) -> None:
        self.document, self.zoom = document, zoom
        self.cursor = QTextCursor(document)
        self.decor: dict[int, Decor] = {}
        self.boxes: list[Box] = []
        self.links: list[tuple[str, str]] = []  # an anchor's href is an index here, so no text is ever read as a URL
        self.at_empty_block = True
        self._gap = 0.0
        self._leading = max(0.0, self.em * 1.42 - QFontMetricsF(theme.font(zoom)).height())

    @property
    def em(self) -> int:
        return theme.size + self.zoom

    def gap(self, ems: float) -> None:
        """Leave at least this much room before the next block."""
        self._gap = max(self._gap, round(ems * self.em))

    def take_gap(self) -> float:
        gap, self._gap = self._gap, 0
        return gap

    def block(self, left: float = 0, decor: Decor | None = None, *, hanging: float = 0, right: float = 0) -> int:
        """Start a block and return its number. The first line starts `hanging` further left, up to a tab."""
        form = _block_format(self.take_gap(), left, right, hanging, 0 if decor and decor.box else self._leading)
        if self.at_empty_block:
            self.cursor.setBlockFormat(form)
            self.cursor.setBlockCharFormat(self.format(Style()))
        else:
            self.cursor.insertBlock(form, self.format(Style(step=-2, mono=True) if decor and decor.box else Style()))
        self.at_empty_block = False
        number = self.cursor.blockNumber()
        if decor:
            self.decor[number] = decor
        return number

    def text(self, text: str, style: Style, link: tuple[str, str] | None = None) -> None:
        """A `link` is a kind, and what it points to."""
        self.cursor.insertText(text, self._linked(self.format(style), link))

    def image(self, image: QImage, scale: float, link: tuple[str, str] | None = None) -> None:
        name = f"image:{image.cacheKey()}"
        self.document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        form = QTextImageFormat()
        form.setName(name)
        form.setWidth(image.width() * scale)
        form.setHeight(image.height() * scale)
        self.cursor.insertText("\ufffc", self._linked(form, link))

    def format(self, style: Style) -> QTextCharFormat:
        return _char_format(style, self.zoom)

    def cut_from(self, number: int) -> None:
        """Remove that block and all after it, to write them anew."""
        self.cursor.setPosition(max(0, self.document.findBlockByNumber(number).position() - 1))
        self.cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        self.cursor.removeSelectedText()
        self.decor = {block: decor for block, decor in self.decor.items() if block < number}
        self.boxes = [box for box in self.boxes if box.first < number]
        self._gap = 0

    def _linked(self, form: QTextCharFormat, link: tuple[str, str] | None) -> QTextCharFormat:
        if link is None:
            return form
        if not self.links or self.links[-1] is not link:
            self.links.append(link)
        form = QTextCharFormat(form)
        form.setAnchor(True)
        form.setAnchorHref(f"link:{len(self.links) - 1}")
        return form


@functools.cache
def _char_format(style: Style, zoom: int) -> QTextCharFormat:
    form = QTextCharFormat()
    form.setFont(theme.font(style.step + zoom, bold=style.bold, mono=style.mono))
    form.setFontItalic(style.italic)
    form.setFontStrikeOut(style.struck)
    form.setForeground(theme.colour(style.colour) if style.colour else Qt.GlobalColor.transparent)
    if style.fill:
        form.setBackground(theme.colour(style.fill))
    return form


@functools.lru_cache(maxsize=256)
def _block_format(top: float, left: float, right: float, hanging: float, leading: float) -> QTextBlockFormat:
    form = QTextBlockFormat()
    form.setTopMargin(top)
    form.setLeftMargin(left)
    form.setRightMargin(right)
    form.setLineHeight(leading, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    if hanging:
        form.setTextIndent(-hanging)
        form.setTabPositions([QTextOption.Tab(hanging, QTextOption.TabType.LeftTab)])
    return form


theme.changed.connect(_char_format.cache_clear)
