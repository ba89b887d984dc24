"""The options and the `questions` of a request. Nothing is ever ticked beforehand."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from feedback_ui.theme import theme
from feedback_ui.widgets.button import is_focusing_click, native_keys
from feedback_ui.widgets.layout import Rows, discard
from feedback_ui.widgets.painting import CENTRE, rounded, smooth_painter, tick_box
from feedback_ui.widgets.text import Label, LineField, qt_length
from inbox.models import Choice, Option, Request
from settings.i18n import _

_TEXT_LEFT, _PADDING = 37, 8
_KEPT_ROWS = 12  # made once and used again, which is faster than making them for each question


class OptionRow(QCheckBox):
    def __init__(self) -> None:
        super().__init__()
        self.option, self.prompt, self.is_exclusive = Option(""), 0, False
        self._keys, self._wrapped_at = "", -1
        self._layout = QTextLayout()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        theme.changed.connect(self._restyle)

    def present(self, option: Option, number: int, group: int, *, exclusive: bool) -> None:
        self.option, self.prompt, self.is_exclusive = option, group, exclusive
        self._keys = native_keys(f"Alt+{number}") if number <= 9 else ""
        self.setChecked(False)
        self.setAccessibleName(option.label)
        self.setAccessibleDescription(option.description)
        self._restyle()

    def _restyle(self) -> None:
        text, ranges = self.option.label, []
        for extra, colour in (
            (_("Recommended") * self.option.recommended, "accent"),
            (self.option.description, "muted"),
        ):
            if extra:
                form = QTextCharFormat()
                form.setForeground(theme.colour(colour))
                form.setFont(theme.font(-1))
                styled = QTextLayout.FormatRange()
                styled.start, styled.length, styled.format = qt_length(text), qt_length(extra) + 3, form
                ranges.append(styled)
                text += f"   {extra}"
        self._layout = QTextLayout(text.replace("\n", "\u2028"), theme.font())
        options = QTextOption()
        options.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._layout.setTextOption(options)
        self._layout.setFormats(ranges)
        self._layout.setCacheEnabled(True)
        self._wrapped_at = -1
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        if width != self._wrapped_at:
            self._wrapped_at, top = width, 0.0
            self._layout.beginLayout()
            while (line := self._layout.createLine()).isValid():
                line.setLineWidth(max(40, width - _TEXT_LEFT - (4.4 * theme.size if self._keys else 12)))
                line.setPosition(QPointF(0, top))
                top += line.height()
            self._layout.endLayout()
        return round(self._layout.boundingRect().height()) + 2 * _PADDING

    def sizeHint(self) -> QSize:
        return QSize(0, theme.size + 2 * _PADDING)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def hitButton(self, position: QPoint) -> bool:
        return self.rect().contains(position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not is_focusing_click(self):
            super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.heightForWidth(self.width())
        rect, checked = QRectF(self.rect()), self.isChecked()
        middle = _PADDING + round(self._layout.lineAt(0).height() / 2)
        with smooth_painter(self) as painter:
            fill = "accent_soft" if checked else "surface" if self.underMouse() else ""
            rounded(painter, rect, 8, fill, "text" if self.hasFocus() else "accent" if checked else "border")
            tick_box(painter, QRectF(13, middle - 7, 14, 14), checked, round_=self.is_exclusive)
            painter.setPen(theme.colour("text"))
            self._layout.draw(painter, QPointF(_TEXT_LEFT, _PADDING))
            if self._keys:
                painter.setFont(theme.font(-3))
                width, height = painter.fontMetrics().horizontalAdvance(self._keys) + 10, theme.size + 3
                badge = QRectF(rect.right() - 12 - width, middle - height // 2, width, height)
                rounded(painter, badge, 4, border="border")
                painter.setPen(theme.colour("muted"))
                painter.drawText(badge, CENTRE, self._keys)


class Choices(Rows):
    """The rows to tick. Group 0 is the plain options; group n is the nth prompt."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Options"))
        self.options: list[OptionRow] = []
        self.fields: list[LineField] = []
        self._spare: list[OptionRow] = []

    def present(self, request: Request | None) -> None:
        while (item := self.rows.takeAt(0)) is not None:
            widget = item.widget()
            if isinstance(widget, OptionRow) and len(self._spare) < _KEPT_ROWS:
                widget.hide()
                self._spare.append(widget)
            elif widget:
                discard(widget)
        self.options, self.fields = [], []
        for label in request.options if request else ():
            self._add_option(Option(label), 0, exclusive=bool(request and request.approvals))
        for group, prompt in enumerate(request.prompts if request else (), 1):
            title = Label(prompt.question, bold=True)
            title.setContentsMargins(0, 8 if self.rows.count() else 0, 0, 0)
            self.add(title)
            for option in prompt.options:
                self._add_option(option, group, exclusive=not prompt.multiple)
            field = LineField(_("Something else, or a remark") if prompt.options else _("Your answer"), prompt.question)
            field.textEdited.connect(self.changed)
            self.fields.append(field)
            self.add(field)
        self.settle()
        self.verticalScrollBar().setValue(0)

    def in_order(self) -> list[QWidget]:
        items = (self.rows.itemAt(index) for index in range(self.rows.count()))
        return [widget for item in items if item and isinstance(widget := item.widget(), OptionRow | LineField)]

    def _add_option(self, option: Option, group: int, *, exclusive: bool) -> None:
        if not self._spare:
            made = OptionRow()
            made.clicked.connect(lambda: self._on_click(made))
            self._spare.append(made)
        row = self._spare.pop()
        row.present(option, len(self.options) + 1, group, exclusive=exclusive)
        self.options.append(row)
        self.add(row)

    def press(self, number: int) -> None:
        if number <= len(self.options):
            self.options[number - 1].click()
            self.ensureWidgetVisible(self.options[number - 1], 0, 0)

    def _on_click(self, clicked: OptionRow) -> None:
        for other in self._group(clicked.prompt) if clicked.is_exclusive else ():
            other.setChecked(other is clicked and clicked.isChecked())
        self.changed.emit()

    def _group(self, group: int) -> list[OptionRow]:
        return [row for row in self.options if row.prompt == group]

    def _ticked(self, group: int) -> tuple[int, ...]:
        return tuple(index for index, row in enumerate(self._group(group)) if row.isChecked())

    def read(self) -> tuple[tuple[int, ...], tuple[Choice, ...]]:
        choices = tuple(Choice(self._ticked(group), field.text()) for group, field in enumerate(self.fields, 1))
        return self._ticked(0), choices if any(choice != Choice() for choice in choices) else ()

    def restore(self, ticked: tuple[int, ...], choices: tuple[Choice, ...]) -> None:
        padded = (Choice(ticked), *choices, *[Choice()] * len(self.fields))
        for group, choice in enumerate(padded[: len(self.fields) + 1]):
            for index, row in enumerate(self._group(group)):
                row.setChecked(index in choice.ticked)
            if group and self.fields[group - 1].text() != choice.text:
                self.fields[group - 1].setText(choice.text)
