"""Everything under the message: it shows one draft, keeps it as it changes, and sends it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from content.picture import Picture
from feedback_ui.reply.choices import Choices
from feedback_ui.reply.composer import Composer
from feedback_ui.reply.draft_saver import DraftSaver, Job
from feedback_ui.reply.queue import NoteQueue
from feedback_ui.reply.quick_replies import QuickReplies
from feedback_ui.supervision.bar import SupervisionBar
from feedback_ui.theme import theme
from feedback_ui.widgets.banner import Banner
from feedback_ui.widgets.button import native_keys
from feedback_ui.widgets.layout import Rows, column
from feedback_ui.widgets.text import is_composing
from inbox import answers, notes, overview, questions, quick_replies, results
from inbox.drafts import Target
from inbox.models import Outcome, Question, Reply, Request, Status
from inbox.store import Store
from settings.errors import HandraiseError
from settings.i18n import _
from settings.schema import QuickReply

GUARD_SECONDS = 0.3  # a key or click that comes sooner was meant for something else


class ReplyArea(QWidget):
    sent = Signal(object)  # the target
    edited = Signal()
    reshaped = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.target: Target | None = None
        self.question: Question | None = None
        self._request = Request("")
        self._images: tuple[Picture, ...] = ()
        self._is_restoring = False
        self._armed_at = 0.0
        self._when_prepared: Outcome | None = None
        self.saver = DraftSaver(store, self)
        self.queue, self.choices, self.composer, self.quick_replies = (
            NoteQueue(store),
            Choices(),
            Composer(store),
            QuickReplies(store),
        )
        self.standing, self.size_note, self.problem = Banner(), Banner(), Banner()
        self.supervision, self._notices = SupervisionBar(store), Rows()
        for banner in (self.problem, self.size_note, self.standing):
            self._notices.rows.addWidget(banner)
        self.reshaped.connect(self._notices.settle)
        self.supervision.reshaped.connect(self.reshaped)
        self.supervision.offered.connect(self.composer.box.add_line)
        self.supervision.complained.connect(self.complain)
        parts = (self.queue, self.choices, self.supervision, self._notices, self.composer, self.quick_replies)
        self.rows = column(*parts, spacing=10, margins=(20, 4, 20, 10), stretch=self.composer)
        self.setLayout(self.rows)

        composer = self.composer
        for changed in (composer.box.textChanged, composer.comments.changed, self.choices.changed):
            changed.connect(self._on_edit)
        for reshaped in (composer.box.resized, composer.comments.changed):
            reshaped.connect(self.reshaped)
        composer.send.clicked.connect(lambda: self.send())
        composer.done.clicked.connect(lambda: self.send("done"))
        composer.attached.connect(self._attach)
        composer.complained.connect(self.complain)
        composer.thumbnails.removed.connect(self._detach)
        composer.thumbnails.opened.connect(self._annotate)
        self.quick_replies.chosen.connect(self._use_quick_reply)
        self.queue.rescued.connect(self._rescue)
        self.saver.images_changed.connect(self._on_images_changed)
        self.saver.failed.connect(self.complain)
        self.saver.recovered.connect(lambda: self.complain(""))

    def reply(self) -> Reply:
        return Reply(self.composer.box.text(), *self.choices.read(), self.composer.comments.read(), self._images)

    @property
    def is_writing(self) -> bool:
        is_busy = self.saver.preparing or self.composer.is_capturing or is_composing()
        return self.target is not None and (bool(is_busy) or not self.reply().is_empty)

    @property
    def is_armed(self) -> bool:
        return time.monotonic() >= self._armed_at

    def guard(self) -> None:
        self._armed_at = time.monotonic() + GUARD_SECONDS

    def present(self, target: Target | None, project: str, question: Question | None, request: Request) -> None:
        draft = Reply() if target is None else self.saver.draft(target)
        self.target, self.question, self._when_prepared = target, question, None
        self.composer.project = project
        self.show_choices(question, request, draft)
        self._restore(draft)
        self.composer.box.document().clearUndoRedoStacks()  # or Undo would bring in another question's words
        if not self.saver.unsaved:
            self.problem.say("")
        self.guard()
        self._show_standing(question)
        if target is not None and draft.images:
            self.saver.draw_marks(target)

    def show_choices(self, question: Question | None, request: Request, draft: Reply) -> None:
        """A finished question has them only for as long as its draft does."""
        self._request = request
        self.choices.present(
            request if question and (question.status.is_open or draft.ticked or draft.choices) else None
        )
        self.choices.restore(draft.ticked, draft.choices)
        self.reshaped.emit()

    def refresh(self, question: Question | None) -> None:
        """Follow what other processes did to the question, and to its draft."""
        self._show_standing(question)
        if self.target is None or self.target in self.saver.unsaved or is_composing():
            return
        stored, shown = self.saver.draft(self.target), self.reply()
        if stored == shown:
            return
        answer = questions.reply_of(self._store, question.id) if question and stored.is_empty else None
        if answer is not None and replace(answer, appended=()) != shown.sealed() and not shown.is_empty:
            self.saver.keep(self.target, shown)  # another surface answered first, with something else
        else:
            self._restore(stored)

    def send(self, outcome: Outcome = "answered") -> None:
        target, question = self.target, self.question
        is_open = question is not None and question.status.is_open
        if target is None or not self.is_armed or is_composing() or (outcome == "done" and not is_open):
            return
        self.saver.draw_marks(target)
        if self.saver.is_preparing(target):
            self._when_prepared = outcome
            return
        reply = self.reply()
        if reply.is_empty and outcome == "answered":
            return
        with self.reporting():
            reply = replace(reply, appended=quick_replies.appended_lines(self._store))
            if question is None:
                notes.queue(self._store, str(target), reply, "window")
            elif is_open and (question.status is Status.WAITING or outcome == "done" or not question.project):
                answers.answer(self._store, question.id, reply, "window", outcome)
            else:
                notes.queue_answer(self._store, question.id, reply)
            self.saver.forget(target)
            self._restore(Reply())
            self.problem.say("")
            self.sent.emit(target)

    def dismiss(self) -> bool:
        if self.question and self.question.status.is_open and self.is_armed and self.saver.flush():
            with self.reporting():
                answers.dismiss(self._store, self.question.id, "window")
                self.sent.emit(self.target)
                return True
        return False

    def set_compact(self, compact: bool) -> None:
        """For a low window. The quick replies give way, since `/` finds them too."""
        self.quick_replies.quick.setVisible(not compact)
        self.composer.thumbnails.set_compact(compact)
        self.rows.setSpacing(5 if compact else 10)
        # Where there is room, it is the options that scroll, not a notice or the first lines of the reply.
        self._notices.setMinimumHeight(0 if compact else min(self._notices.sizeHint().height(), 120))
        self.composer.box.setMinimumHeight(0 if compact else 3 * theme.size)

    def wanted_height(self, width: int) -> int:
        for part in (self.composer, self.choices, self.supervision, self._notices):
            part.updateGeometry()
        self.rows.invalidate()
        wraps = self.rows.hasHeightForWidth()
        return self.rows.totalHeightForWidth(width) if wraps else self.rows.totalSizeHint().height()

    def tick(self, number: int) -> None:
        if self.is_armed:
            self.choices.press(number)

    def complain(self, cause: str) -> None:
        self._when_prepared = None  # what was to be sent is not what the person put together
        self.problem.say(cause, "danger", {_("OK"): lambda: self.complain("")})
        self.reshaped.emit()

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except HandraiseError as error:
            self.complain(str(error))

    def _show_standing(self, question: Question | None) -> None:
        before = self.standing.text
        self.question, project = question, self.composer.project
        status = question.status if question else None
        is_live = status is Status.WAITING or (status is Status.UNAWAITED and not project)
        label = _("Send") if is_live else _("Queue reply") if status is Status.UNAWAITED else _("Queue note")
        self.composer.send.relabel(label, native_keys("Ctrl+Enter"))
        self.composer.done.setVisible(status is Status.WAITING)
        hint = (
            _("Reply, or type / for saved prompts")
            if status and status.is_open
            else _("A note for the agent's next call")
        )
        self.composer.box.setPlaceholderText(hint)
        is_calm = question is not None and (question.status.is_finished or status is Status.QUEUED)
        text = overview.standing(question) if question else ""
        self.standing.say(text, "muted" if is_calm else "warning", self._remedies(question) if question else None)
        self.quick_replies.refresh()
        self.supervision.present(project, question)
        queue_changed = self.queue.present(project, with_sent=question is None)
        if queue_changed or before != text:
            self.reshaped.emit()

    def _remedies(self, question: Question) -> dict[str, Callable[[], object]]:
        def on_shown(action: Callable[[Store, int], None]) -> Callable[[], None]:
            return lambda: action(self._store, self.question.id) if self.question else None

        can_queue = question.project and question.outcome == "answered"
        if question.status is Status.UNAWAITED:
            return {_("Dismiss"): self.dismiss}
        if question.status is Status.UNCOLLECTED:
            queue = {_("Queue it"): on_shown(notes.queue_answer)} if can_queue else {}
            return {**queue, _("Drop it"): on_shown(answers.close)}
        return {_("Queue again"): on_shown(notes.queue_answer)} if can_queue and question.status.is_finished else {}

    def _restore(self, draft: Reply) -> None:
        self._is_restoring = True
        if draft.text != self.composer.box.text():
            self.composer.box.set_text(draft.text)
        self.choices.restore(draft.ticked, draft.choices)
        self.composer.comments.restore(draft.comments)
        self._is_restoring = False
        self._show_images(draft.images)

    def _show_images(self, images: tuple[Picture, ...]) -> None:
        self._images = images
        self.composer.thumbnails.present(images, 0 if self.target is None else self.saver.preparing[self.target])
        self._after_change(self.reply())
        self.reshaped.emit()

    def _on_edit(self) -> None:
        if not self._is_restoring and self.target is not None:
            self.saver.keep(self.target, reply := self.reply())
            self._after_change(reply)

    def _after_change(self, reply: Reply) -> None:
        warning = results.size_warning(self._request, reply, self.question.client) if self.question else ""
        if warning != self.size_note.text:
            self.size_note.say(warning, "muted")
            self.reshaped.emit()
        self.edited.emit()

    def _attach(self, job: Job) -> None:
        if self.target is not None:
            with self.reporting():
                self.saver.attach(self.target, job)

    def _detach(self, picture: Picture) -> None:
        if self.target is not None:
            self.saver.swap(self.target, picture.key, None)
            self.composer.box.setFocus()

    def _annotate(self, picture: Picture) -> None:
        from feedback_ui.annotate.editor import edit

        if (target := self.target) is None:
            return
        key = picture.key

        def save(marked: Picture) -> None:
            nonlocal key
            self.saver.swap(target, key, marked)
            key = marked.key

        edit(self.window(), picture, save, lambda: self.saver.draw_marks(target))

    def _on_images_changed(self) -> None:
        if self.target is not None:
            self._show_images(self.saver.draft(self.target).images)
            if self._when_prepared and not self.saver.is_preparing(self.target):
                outcome, self._when_prepared = self._when_prepared, None
                self.send(outcome)

    def _use_quick_reply(self, quick: QuickReply) -> None:
        if quick.send and not self.is_armed:
            return
        self.composer.box.add_line(quick.text)
        if quick.send:
            self.send()
        with self.reporting():
            quick_replies.count_use(self._store, quick.text)

    def _rescue(self, text: str, cause: str) -> None:
        self.composer.box.add_line(text)
        self.complain(cause)
