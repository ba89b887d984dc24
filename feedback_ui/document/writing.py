"""Writes Markdown, code and plain text into a document, in steps, so that the first screen can be shown early."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markdown_it.token import Token
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextFrameFormat, QTextLength, QTextTableCellFormat
from PySide6.QtGui import QTextTableFormat as TableFormat

from content.code import Code
from content.markdown import code_in
from feedback_ui.document.builder import Bars, Box, Decor, DocumentBuilder, Style
from feedback_ui.theme import theme
from settings.i18n import N_, _

Steps = Iterator[None]
BOX_PADDING = 11
_PARAGRAPH_GAP = 0.6
_LONGEST_BLOCK = 2_000  # Qt lays a block out in one go, so a longer one is cut into several
_ROWS_PER_TABLE = 30  # and so it does a table
_DEEPEST_INDENT = 260
_HEADING_STEPS = {"h1": 6, "h2": 4, "h3": 2, "h4": 1, "h5": 0, "h6": 0}
_BULLETS = "•◦▪"
_ALERTS = {
    "NOTE": ("accent", N_("Note")),
    "TIP": ("success", N_("Tip")),
    "IMPORTANT": ("important", N_("Important")),
    "WARNING": ("warning", N_("Warning")),
    "CAUTION": ("danger", N_("Caution")),
}
_EMPHASIS = {"strong_open": "bold", "em_open": "italic", "s_open": "struck"}
_ALIGNMENTS = {"text-align:right": Qt.AlignmentFlag.AlignRight, "text-align:center": Qt.AlignmentFlag.AlignHCenter}


@dataclass(frozen=True)
class Place:
    """Where the next block goes, and how its text looks."""

    left: float = 0
    bars: Bars = ()
    style: Style = Style()  # noqa: RUF009 - a tuple
    depth: int = 0  # of lists
    hanging: float = 0

    def barred(self, colour: str) -> "Place":
        return replace(self, left=min(self.left + 14, _DEEPEST_INDENT), bars=(*self.bars, (self.left, colour)))

    def styled(self, style: Style) -> "Place":
        return replace(self, style=style)

    def start(self, builder: DocumentBuilder) -> None:
        builder.block(self.left, Decor(bars=self.bars) if self.bars else None)


TOP = Place()


def write_markdown(builder: DocumentBuilder, tokens: list[Token], start: Place = TOP) -> Steps:
    places, stream = [start], enumerate(tokens)
    marked = False  # a list item's marker has begun the block
    for index, token in stream:
        place = places[-1]
        match token.type:
            case "inline":
                if not marked:
                    place.start(builder)
                marked = False
                yield from _write_inline(builder, token.children or [], place)
            case "paragraph_close":
                builder.gap(0.1 if token.hidden else _PARAGRAPH_GAP)
            case "fence" | "code_block":
                marked = False
                yield from write_code(builder, code_in(token), place)
            case "table_open":
                rows = itertools.takewhile(lambda each: each.type != "table_close", (each for _index, each in stream))
                marked = False
                yield from _write_table(builder, list(rows), place)
            case "hr":
                builder.block(place.left, Decor(bars=place.bars, left=place.left, rule=True))
                marked = False
            case "list_item_open":
                _write_marker(builder, token, place)
                marked = True
            case "list_item_close":
                marked = False
            case "alert_title_open":
                colour, title = _ALERTS[tokens[index - 1].info]
                place.start(builder)
                builder.text(_(title), Style(colour, bold=True))
                marked = False
                next(stream), next(stream)  # the English title, and its end
            case "heading_open":
                builder.gap(0 if marked else 1.1)
                places.append(place.styled(place.style._replace(step=_HEADING_STEPS[token.tag], bold=True)))
            case "bullet_list_open" | "ordered_list_open":
                digits = len(str(token.meta.get("largest", 0)))
                hanging = round(builder.em * (0.85 + 0.6 * digits))
                left = max(hanging, min(place.left + hanging, _DEEPEST_INDENT))
                places.append(replace(place, left=left, hanging=hanging, depth=place.depth + 1))
                marked = False
            case "blockquote_open":
                places.append(place.barred("border").styled(place.style._replace(colour="muted")))
                builder.gap(0.4)
            case "alert_open":
                places.append(place.barred(_ALERTS[token.info][0]))
                builder.gap(0.4)
            case "heading_close" | "bullet_list_close" | "ordered_list_close" | "blockquote_close" | "alert_close":
                places.pop()
                builder.gap(0.3 if token.type == "heading_close" else 0.1 if places[-1].depth else _PARAGRAPH_GAP)


def _write_marker(builder: DocumentBuilder, item: Token, place: Place) -> None:
    checked = item.meta.get("checked")
    number = f"{item.meta['number']}{item.markup}" if "number" in item.meta else ""
    is_painted = checked is not None and not number
    decor = Decor(bars=place.bars, left=place.left - place.hanging, checked=checked if is_painted else None)
    builder.block(place.left, decor, hanging=place.hanging)
    if is_painted:
        builder.text("x\t" if checked else "-\t", Style(""))
    else:
        task = "" if checked is None else "☑ " if checked else "☐ "
        builder.text(f"{number or ' ' + _BULLETS[(place.depth - 1) % 3]}\t{task}", Style(place.style.colour))


def _write_inline(builder: DocumentBuilder, children: list[Token], place: Place) -> Steps:
    styles, length = [place.style], 0
    link: tuple[str, str] | None = None
    for token in children:
        style = styles[-1]
        if token.nesting > 0 and token.type == "link_open":
            link = ("place", token.meta["place"]) if "place" in token.meta else ("web", str(token.attrs["href"]))
            styles.append(style._replace(colour="accent"))
        elif token.nesting > 0:
            styles.append(style._replace(**{_EMPHASIS[token.type]: True}))  # type: ignore[arg-type]
        elif token.nesting < 0:
            styles.pop()
            link = None if token.type == "link_close" else link
        elif token.type in ("softbreak", "hardbreak"):
            yield
            place.start(builder)
            length = 0
        elif token.content:
            if token.type == "code_inline":
                style = style._replace(mono=True, step=style.step - 2, fill="hover")
            for piece in _pieces(token.content):
                if length + len(piece) > _LONGEST_BLOCK:
                    yield
                    place.start(builder)
                    length = 0
                builder.text(piece, style, link)
                length += len(piece)
    yield


def _pieces(text: str) -> list[str]:
    """Cut after a space where there is one."""
    if len(text) <= _LONGEST_BLOCK:
        return [text]
    return re.findall(rf".{{1,{_LONGEST_BLOCK - 1}}}(?:\s|\Z)|.{{1,{_LONGEST_BLOCK}}}", text, re.DOTALL)


def write_plain(builder: DocumentBuilder, text: str, place: Place = TOP) -> Steps:
    for line in text.split("\n"):
        for piece in _pieces(line.removesuffix("\r")):
            place.start(builder)
            builder.text(piece, place.style)
            yield


def write_code(builder: DocumentBuilder, code: Code, place: Place = TOP, path: str = "") -> Steps:
    """Write a code block. With the `path` of a file, the lines are numbered and can be commented on by number."""
    box = Box(0, 0, place.left, code.source, code.label or path)
    builder.gap(0.95)
    box.first = box.last = builder.block(place.left + BOX_PADDING, Decor(box, bars=place.bars), right=5 * builder.em)
    builder.text(box.label or " ", Style("muted", -1))
    builder.boxes.append(box)
    builder.gap(0.7)
    digits = len(str(max(line.number for line in code.lines))) if path else 0
    left = place.left + BOX_PADDING + (round((digits * 0.55 + 0.7) * builder.em) if path else 0)
    styles = {}
    for line in code.lines:
        row = line.kind if line.kind in ("added", "removed") else ""
        decor = Decor(box, row, place.bars, left, path=path, line=line.number if path else 0)
        box.last, length = builder.block(left, decor, right=BOX_PADDING), 0
        for colour, text in line.spans:
            if colour not in styles:
                styles[colour] = Style(colour or "text", -2, mono=True)
            for piece in _pieces(text):
                if length + len(piece) > _LONGEST_BLOCK:
                    yield
                    box.last, length = builder.block(left, decor, right=BOX_PADDING), 0
                builder.text(piece, styles[colour])
                length += len(piece)
        builder.gap(0.27)
        yield
    builder.gap(0.95)


def _write_table(builder: DocumentBuilder, tokens: list[Token], place: Place) -> Steps:
    rows: list[list[tuple[Token, Token]]] = []
    for opening, token in itertools.pairwise([tokens[0], *tokens]):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append((opening, token))
    form = _table_format(builder, place)
    if len(rows) > _ROWS_PER_TABLE:  # its pieces must line up
        weights = [min(40, 4 + max(len(row[column][1].content) for row in rows)) for column in range(len(rows[0]))]
        shares = [QTextLength(QTextLength.Type.PercentageLength, 99 * weight / sum(weights)) for weight in weights]
        form.setColumnWidthConstraints(shares)
    cell_formats = _cell_format(header=False), _cell_format(header=True)
    for start in range(0, len(rows), _ROWS_PER_TABLE):
        piece = rows[start : start + _ROWS_PER_TABLE]
        table = builder.cursor.insertTable(len(piece), len(rows[0]), form)
        for (row, column), (opening, content) in zip(
            itertools.product(range(len(piece)), range(len(rows[0]))), itertools.chain(*piece), strict=True
        ):
            cell, is_header = table.cellAt(row, column), opening.type == "th_open"
            cell.setFormat(cell_formats[is_header])
            builder.cursor.setPosition(cell.firstPosition())
            if alignment := _ALIGNMENTS.get(str(opening.attrs.get("style"))):
                aligned = QTextBlockFormat()
                aligned.setAlignment(alignment)
                builder.cursor.setBlockFormat(aligned)
            builder.at_empty_block = False
            list(_write_inline(builder, content.children or [], Place(style=Style(step=-1, bold=is_header))))
        builder.cursor.movePosition(QTextCursor.MoveOperation.End)
        form.setTopMargin(0)
        yield from [None] * len(piece) * 2
    builder.at_empty_block = True
    last = table.format()
    last.setBottomMargin(round(builder.em * 0.8))
    table.setFormat(last)


def _table_format(builder: DocumentBuilder, place: Place) -> TableFormat:
    form = TableFormat()
    form.setBorder(0)
    form.setBorderCollapse(True)
    form.setCellSpacing(0)
    form.setLeftMargin(place.left)
    form.setTopMargin(max(builder.take_gap(), 6))
    return form


def _cell_format(*, header: bool) -> QTextTableCellFormat:
    form = QTextTableCellFormat()
    form.setBorder(1)
    form.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    form.setBorderBrush(theme.colour("border"))
    form.setVerticalAlignment(form.VerticalAlignment.AlignMiddle)
    form.setPadding(4)
    form.setLeftPadding(10)
    form.setRightPadding(10)
    if header:
        form.setBackground(theme.colour("surface"))
    return form
