"""Keeps each draft: in the store as it is made, and in memory for as long as the store cannot take it."""

import functools
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from content.picture import Picture, discard
from feedback_ui.tasks import in_background
from inbox import answers, drafts, history
from inbox.drafts import Target
from inbox.models import Reply
from inbox.store import Store, StoreError

Job = Callable[[], Picture]
_RETRY_MS = 2_000
_LONG_TEXT, _LONG_TEXT_MS = 50_000, 200  # saving that much on every key would be felt


class DraftSaver(QObject):
    images_changed = Signal()
    failed = Signal(str)
    recovered = Signal()

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.unsaved: dict[Target, Reply] = {}
        self.preparing: Counter[Target] = Counter()
        self._jobs: deque[tuple[Target, Job, Picture | None]] = deque()
        self._is_failing = False
        self._saver = QTimer(self, singleShot=True)
        self._saver.timeout.connect(self.flush)

    @property
    def is_busy(self) -> bool:
        """Whether something exists only in this process."""
        return bool(self.unsaved or self._jobs)

    def draft(self, target: Target) -> Reply:
        return self.unsaved[target] if target in self.unsaved else drafts.load(self._store, target)

    def keep(self, target: Target, draft: Reply) -> None:
        self.unsaved[target] = draft
        if not self._saver.isActive():
            self._saver.start(_LONG_TEXT_MS if len(draft.text) > _LONG_TEXT else 0)

    def forget(self, target: Target) -> None:
        """It was sent."""
        self.unsaved.pop(target, None)

    def flush(self) -> bool:
        try:
            for target, draft in list(self.unsaved.items()):
                drafts.save(self._store, target, draft)
                del self.unsaved[target]
        except StoreError as error:
            self._is_failing = True
            self._saver.start(_RETRY_MS)
            self.failed.emit(str(error))
            return False
        if self._is_failing:
            self._is_failing = False
            self.recovered.emit()
        return True

    def attach(self, target: Target, job: Job) -> None:
        """The picture joins that draft when it is ready, whichever is on show by then."""
        answers.check_image_count(len(self.draft(target).images) + self.preparing[target] + 1)
        self.preparing[target] += 1
        self._enqueue(target, job, None)

    def swap(self, target: Target, key: str, new: Picture | None) -> bool:
        """Replace or remove the picture with that key, and save at once. False if the draft no longer has it."""
        draft = self.draft(target)
        if (old := next((each for each in draft.images if each.key == key), None)) is None:
            return False
        images = (new if each is old else each for each in draft.images)
        self.keep(target, replace(draft, images=tuple(filter(None, images))))
        if self.flush() and not history.holds(self._store, old):
            discard(old, keep_original=new is not None)
        self.images_changed.emit()
        return True

    def draw_marks(self, target: Target) -> None:
        """Start painting each picture whose saved marks are not in its files: after the editor, or after a crash."""
        for picture in self.draft(target).images:
            if not picture.is_drawn and all(picture != undrawn for _target, _job, undrawn in self._jobs):
                from feedback_ui.annotate import flatten

                self._enqueue(target, functools.partial(flatten.drawn, picture), picture)

    def is_preparing(self, target: Target) -> bool:
        return any(target == each for each, _job, _undrawn in self._jobs)

    def _enqueue(self, target: Target, job: Job, undrawn: Picture | None) -> None:
        self._jobs.append((target, job, undrawn))
        self.images_changed.emit()
        if len(self._jobs) == 1:  # one at a time keeps their order, and bounds the memory
            in_background(self, job, self._finish, self._fail)

    def _finish(self, picture: Picture) -> None:
        target, _job, undrawn = self._jobs[0]
        try:
            draft = self.draft(target)
            if undrawn is None:
                self.keep(target, replace(draft, images=(*draft.images, picture)))
                self.flush()
            elif undrawn in draft.images:
                self.swap(target, undrawn.key, picture)
            else:  # it was removed, or marked again, meanwhile
                discard(picture, keep_original=True)
        finally:
            self._next()

    def _fail(self, cause: str) -> None:
        target, _job, undrawn = self._jobs[0]
        if undrawn is None or undrawn in self.draft(target).images:
            self.failed.emit(cause)
        self._next()

    def _next(self) -> None:
        target, _job, undrawn = self._jobs.popleft()
        self.preparing[target] -= undrawn is None
        self.preparing = +self.preparing
        if self._jobs:
            in_background(self, self._jobs[0][1], self._finish, self._fail)
        self.images_changed.emit()
