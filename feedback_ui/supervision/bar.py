"""The strip above the reply box that shows what supervision is doing."""

import functools
import math
import time
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QTimer, Signal

from feedback_ui.supervision.activity import Activity
from feedback_ui.supervision.check_row import CheckRow
from feedback_ui.supervision.decisions import Decisions
from feedback_ui.tasks import in_background
from feedback_ui.widgets.button import Button
from feedback_ui.widgets.layout import Menu, Rows, discard, panel, row
from feedback_ui.widgets.text import OneLine
from inbox.models import Question
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _
from supervisor import panel as supervision
from supervisor import rounds
from supervisor.panel import MODES, CheckLine, Panel


class SupervisionBar(Rows):
    reshaped = Signal()
    offered = Signal(str)  # text for the draft on show
    complained = Signal(str)

    def __init__(self, store: Store) -> None:
        super().__init__(spacing=2, tallest=240)
        self._store, self._project = store, ""
        self._question: Question | None = None
        self._state: Panel | None = None
        self._due_at = 0.0
        self._suggestions: dict[int, str | None] = {}  # None while the reviewer is at it
        self._activity = Activity(self)
        self._activity.noticed.connect(self._take_over)
        self._clock = QTimer(self, interval=250)
        self._clock.timeout.connect(self._show_sentence)
        self.sentence, self.decisions = OneLine("", "muted", -1), Decisions()
        self.stop = Button(_("Stop"), self._take_over, "chip")
        self.ask, self.mode = Button(_("Ask the reviewer"), self._ask), Button("", self._offer_modes, icon="down")
        self._head = panel(row(self.sentence, self.stop, self.ask, self.mode, spacing=2, stretch=self.sentence))
        self.checks: list[CheckRow] = []
        self.rows.addWidget(self._head)
        self.rows.addWidget(self.decisions)
        self.decisions.acknowledged.connect(lambda: self._act(rounds.acknowledge))
        self.decisions.reshaped.connect(self._reshape)

    def present(self, project: str, question: Question | None) -> None:
        """Show how supervision stands for this question or project."""
        if project != self._project:
            self._drop_checks()
            self._state = None
        self._project, self._question = project, question
        state = supervision.read(self._store, project, question)
        self._activity.watch(state.is_counting)
        if question and (suggestion := self._suggestions.get(question.id)):
            del self._suggestions[question.id]
            self.offered.emit(suggestion)
        is_asking = question is not None and question.id in self._suggestions
        self.ask.setEnabled(not is_asking)
        self.ask.relabel(_("Asking the reviewer…") if is_asking else _("Ask the reviewer"))
        if state != self._state:
            self._state = state
            self._draw(state)

    def fill_menu(self, menu: Menu) -> None:
        """Adds to the header's menu."""
        modes = Menu(menu)
        modes.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)  # it closes each time the pointer leaves it
        modes.setTitle(_("Who answers"))
        self._add_modes(modes)
        menu.addMenu(modes)
        if self._project and (self._question is None or self._question.is_local):
            menu.add(_("Set up checks…"), self.set_up_checks)
        menu.addSeparator()

    def set_up_checks(self) -> None:
        from feedback_ui.supervision.checks_dialog import ChecksDialog

        dialog = ChecksDialog(self.window(), self._project)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._reload)
        dialog.show()

    def _draw(self, state: Panel) -> None:
        before = self.sizeHint()
        self._due_at = time.monotonic() + state.seconds_left
        self._head.setVisible(state.has_switch or bool(state.sentence))
        self.stop.setVisible(state.can_stop)
        self.ask.setVisible(state.can_ask and not state.can_stop)
        self.mode.setVisible(state.has_switch)
        self.mode.relabel(_(MODES[state.mode]), name=_("Who answers: {mode}").format(mode=_(MODES[state.mode])))
        self._show_sentence()
        self.decisions.present(state.missed, state.decisions)
        self._show_checks(state.checks)
        if self.sizeHint() != before or self.isHidden() != self.rows.isEmpty():
            self._reshape()

    def _show_sentence(self) -> None:
        minutes, seconds = divmod(max(0, math.ceil(self._due_at - time.monotonic())), 60)
        self.sentence.set_text(self._state.sentence.format(time=f"{minutes}:{seconds:02}") if self._state else "")
        (self._clock.start if minutes or seconds else self._clock.stop)()

    def _show_checks(self, lines: list[CheckLine]) -> None:
        if [line.name for line in lines] != [each.line.name for each in self.checks]:
            self._drop_checks()
            for position, line in enumerate(lines):
                self.checks.append(made := CheckRow(line))
                made.started.connect(functools.partial(self._act, supervision.start_check, position))
                made.stopped.connect(functools.partial(self._act, supervision.stop_check, position))
                made.attached.connect(self.offered)
                made.reshaped.connect(self._reshape)
                self.add(made)
        telling = next((line for line in lines if line.output and line.tone in ("accent", "danger")), None)
        for each, line in zip(self.checks, lines, strict=True):
            each.present(line, may_open=line is telling)

    def _drop_checks(self) -> None:
        while self.checks:
            discard(self.checks.pop())

    def _reshape(self) -> None:
        self.rows.invalidate()
        self.settle()
        self.reshaped.emit()

    def _reload(self) -> None:
        self.present(self._project, self._question)

    def _act(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(self._store, self._project, *arguments)
            self._reload()
        except HandraiseError as error:
            self.complained.emit(str(error))

    def _take_over(self) -> None:
        """Stop the countdowns, and redraw nothing: a button that moved now would miss the click that is coming."""
        try:
            rounds.stop_countdowns(self._store, self._question.id if self._question else None)
        except HandraiseError as error:
            self.complained.emit(str(error))

    def _add_modes(self, menu: Menu) -> None:
        for mode, label in MODES.items():
            is_chosen = self._state is not None and self._state.mode == mode
            menu.add(_(label), functools.partial(self._act, supervision.switch_mode, mode), checked=is_chosen)

    def _offer_modes(self) -> None:
        self._add_modes(menu := Menu(self))
        menu.drop_from(self.mode)

    def _ask(self) -> None:
        def work() -> str | None:
            from supervisor import background
            from supervisor.reviewer import review

            return background.run_blocking(lambda inbox: review.suggest(inbox, asked))

        def finish(suggestion: str | None = None) -> None:
            """Keep the suggestion until its own question is on show."""
            self._suggestions[asked] = suggestion
            if not suggestion:
                del self._suggestions[asked]
            self._reload()

        def fail(cause: str) -> None:
            finish()
            self.complained.emit(cause)

        if self._question:
            asked = self._question.id
            self._suggestions[asked] = None
            in_background(self, work, finish, fail)
            self._reload()

    def minimumSizeHint(self) -> QSize:
        """The first row, which has the countdown."""
        return QSize(0, self.ask.sizeHint().height())
