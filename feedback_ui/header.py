"""Who is asking, from where, and for how long."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from feedback_ui.theme import theme
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import row
from feedback_ui.widgets.painting import rounded, smooth_painter, text_run
from feedback_ui.widgets.text import tooltip
from inbox import projects
from inbox.models import Question
from inbox.views import Item
from settings.i18n import _

DOTS = {"waiting": "success", "unawaited": "warning", "working": "muted", "offline": "border", "finished": "border"}


class Header(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown = "", "", "border"
        self.news = Button("", kind="chip")
        self.copy, self.history = Button(_("Copy")), Button(_("History"))
        self.copy.setToolTip(_("Copy the whole message"))
        self.history.setCheckable(True)
        self.pin = Button("", icon="pin", name=_("Keep open and on top"))
        self.pin.setCheckable(True)
        self.more = Button("", icon="more", name=_("More"))
        self._buttons = self.news, self.copy, self.history, self.pin, self.more
        self.setLayout(row(None, *self._buttons, spacing=0, margins=(20, 0, 14, 1)))
        self.news.hide()

    @property
    def text(self) -> str:
        return " ".join(self._shown[:2])

    def present(self, project: str | None, question: Question | None, item: Item, group: str) -> None:
        facts = [question.branch if question else "", item.who, item.when]
        name = _("All projects") if project is None else projects.name(project)
        if (shown := (name, "  ·  ".join(filter(None, facts)), DOTS[group])) != self._shown:
            self._shown = shown
            self.setAccessibleName(self.text)
            self.setToolTip(tooltip(f"{project or name}\n{shown[1]}"))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        name, facts, dot = self._shown
        room = QRectF(38, 0, min(each.x() for each in self._buttons if not each.isHidden()) - 44, self.height() - 1)
        with smooth_painter(self) as painter:
            painter.fillRect(QRect(0, self.height() - 1, self.width(), 1), theme.colour("border"))
            rounded(painter, QRectF(20, room.center().y() - 4, 8, 8), 4, dot)
            name_room = room.adjusted(0, 0, -room.width() * 0.4 * bool(facts), 0)
            room.setLeft(room.left() + text_run(painter, name_room, name, "text", 1, bold=True) + 10)
            text_run(painter, room.translated(0, 1), facts, "muted", -1)
