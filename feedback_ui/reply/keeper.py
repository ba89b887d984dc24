"""Keeps each draft: in the store as it is made, and in memory for as long as the store cannot take it."""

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


class Keeper(QObject):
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

    def attach(self, target: Target, job: Job, replacing: Picture | None = None) -> None:
        """The picture joins that draft when it is ready, whichever is on show by then."""
        if replacing is None:
            answers.check_image_count(len(self.draft(target).images) + self.preparing[target] + 1)
        self.preparing[target] += 1
        self._jobs.append((target, job, replacing))
        self.images_changed.emit()
        if len(self._jobs) == 1:  # one at a time keeps their order, and bounds the memory
            in_background(self, job, self._finish, self._fail)

    def detach(self, target: Target, picture: Picture) -> None:
        draft = self.draft(target)
        self.keep(target, replace(draft, images=tuple(each for each in draft.images if each != picture)))
        if self.flush() and not history.holds(self._store, picture):
            discard(picture)
        self.images_changed.emit()

    def _finish(self, picture: Picture) -> None:
        target, _job, replacing = self._jobs[0]
        try:
            draft = self.draft(target)
            kept = [picture if each == replacing else each for each in draft.images]
            self.keep(target, replace(draft, images=tuple(kept if picture in kept else [*kept, picture])))
            if self.flush() and replacing and not history.holds(self._store, replacing):
                discard(replacing, keep_original=True)
        finally:
            self._next()

    def _fail(self, cause: str) -> None:
        self.failed.emit(cause)
        self._next()

    def _next(self) -> None:
        self.preparing -= Counter([self._jobs.popleft()[0]])
        if self._jobs:
            in_background(self, self._jobs[0][1], self._finish, self._fail)
        self.images_changed.emit()
