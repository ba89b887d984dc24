"""Prepares a draft's pictures on a thread, and puts them into it, whichever draft is on show by then."""

import functools
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from content.picture import Picture, discard
from feedback_ui.reply.draft_saver import DraftSaver
from feedback_ui.tasks import in_background
from inbox import answers
from inbox.models import Reply, Target

Job = Callable[[], Picture]


class _Queued(NamedTuple):
    target: Target
    job: Job
    undrawn: Picture | None  # the picture whose marks it paints; None for a new one


class Attachments(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, saver: DraftSaver) -> None:
        super().__init__(saver)
        self._saver, self._queue = saver, deque[_Queued]()

    def is_busy(self, target: Target | None = None) -> bool:
        """Whether a picture is being prepared for that draft, or for any."""
        return any(target in (None, each.target) for each in self._queue)

    def coming(self, target: Target) -> int:
        """How many new pictures are on their way into the draft."""
        return sum(each.target == target and each.undrawn is None for each in self._queue)

    def attach(self, target: Target, job: Job) -> None:
        answers.check_image_count(len(self._images(target)) + self.coming(target) + 1)
        self._enqueue(_Queued(target, job, None))

    def swap(self, target: Target, key: str, new: Picture | None) -> None:
        """Replace or remove the picture with that key, if the draft still has it."""
        self._set(target, tuple(filter(None, (new if each.key == key else each for each in self._images(target)))))

    def draw_marks(self, target: Target) -> None:
        """Start painting each picture whose saved marks are not in its files: after the editor, or after a crash."""
        for picture in self._images(target):
            if not picture.is_drawn and all(picture != each.undrawn for each in self._queue):
                from feedback_ui.annotate import flatten

                self._enqueue(_Queued(target, functools.partial(flatten.drawn, picture), picture))

    def _images(self, target: Target) -> tuple[Picture, ...]:
        return self._saver.draft(target).images

    def _set(self, target: Target, images: tuple[Picture, ...]) -> None:
        self._saver.change(target, Reply(images=self._images(target)), Reply(images=images))
        self._saver.flush()
        self.changed.emit()

    def _enqueue(self, queued: _Queued) -> None:
        self._queue.append(queued)
        self.changed.emit()
        if len(self._queue) == 1:  # one at a time keeps their order, and bounds the memory
            in_background(self, queued.job, self._finish, self._fail)

    def _finish(self, picture: Picture) -> None:
        target, _job, undrawn = self._queue[0]
        try:
            if undrawn is None:
                self._set(target, (*self._images(target), picture))
            elif undrawn in self._images(target):
                self.swap(target, undrawn.key, picture)
            else:  # it was removed, or marked again, meanwhile
                discard(picture, keep_original=True)
        finally:
            self._next()

    def _fail(self, cause: str) -> None:
        target, _job, undrawn = self._queue[0]
        if undrawn is None or undrawn in self._images(target):
            self.failed.emit(cause)
        self._next()

    def _next(self) -> None:
        self._queue.popleft()
        if self._queue:
            in_background(self, self._queue[0].job, self._finish, self._fail)
        self.changed.emit()
