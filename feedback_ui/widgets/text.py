"""Labels that never read their text as markup, and fields that tell when an input method is composing."""

import html

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QInputMethodEvent, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from feedback_ui.theme import theme
from feedback_ui.widgets.painting import smooth_painter, text_run


def tooltip(text: str) -> str:
    """Make a tooltip that says just this text: Qt guesses whether one is HTML."""
    return f'<p style="white-space: pre-wrap">{html.escape(text[:1000])}</p>' if text else ""


def is_composing() -> bool:
    return bool(getattr(QApplication.focusWidget(), "composing", False))


class Label(QLabel):
    """Wraps."""

    def __init__(self, text: str = "", colour: str = "text", step: int = 0, *, bold: bool = False) -> None:
        super().__init__()
        self._colour, self._step, self._bold = colour, step, bold
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)  # a long word must not widen the window
        self.setText(text)
        self._restyle()
        theme.changed.connect(self._restyle)

    def recolour(self, colour: str) -> None:
        self._colour = colour
        self._restyle()

    def _restyle(self) -> None:
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.WindowText, theme.colour(self._colour))
        self.setPalette(palette)
        self.setFont(theme.font(self._step, bold=self._bold))


class OneLine(QWidget):
    """Cut with an ellipsis; the tooltip has more."""

    def __init__(self, text: str = "", colour: str = "text", step: int = 0) -> None:
        super().__init__()
        self._colour, self._step, self.text = colour, step, ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        if (line := " ".join(text[:400].split())) != self.text:
            self.text = line
            self.setAccessibleName(line)
            self.setToolTip(tooltip(text) if len(text) > 40 else "")
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.size + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            text_run(painter, QRectF(self.rect()), self.text, self._colour, self._step)


class LineField(QLineEdit):
    composing = False

    def __init__(self, placeholder: str = "", name: str = "") -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(name or placeholder)
        self.setMaxLength(2**31 - 1)  # the default cuts a paste at 32,767 characters, silently

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)


class TextField(QPlainTextEdit):
    composing = False

    def __init__(self, name: str, *, framed: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        if framed:
            self.setObjectName("field")
        else:
            self.setFrameShape(QPlainTextEdit.Shape.NoFrame)

    def text(self) -> str:
        """The text as typed. toPlainText() would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)


def qt_length(text: str) -> int:
    """The length of a text as Qt counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
