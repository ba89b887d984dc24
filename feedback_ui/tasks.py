"""Slow work on a thread, with its result delivered on the GUI thread."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot
from shiboken6 import isValid

from settings.errors import HandraiseError
from settings.i18n import _
from settings.log import log

T = TypeVar("T")


class _Dispatcher(QObject):
    finished = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _deliver(self, delivery: Callable[[], None]) -> None:
        delivery()


_dispatcher = _Dispatcher()


def in_background(
    owner: QObject, work: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object]
) -> None:
    """Run `work` on a thread, then `done` or `failed` on this one.

    `failed` gets a text for the person. Neither is called once `owner` has been deleted.
    """

    def run() -> None:
        try:
            result = work()
        except Exception as error:  # noqa: BLE001 - a thread's boundary
            cause = explain(error)
            _dispatcher.finished.emit(lambda: isValid(owner) and failed(cause))
        else:
            _dispatcher.finished.emit(lambda: isValid(owner) and done(result))

    threading.Thread(target=run, daemon=True).start()


def explain(error: BaseException) -> str:
    """Put an error into words for the person. What we did not foresee also goes to the log."""
    if isinstance(error, HandraiseError):
        return str(error)
    log.error("unexpected error", exc_info=error)
    return _("Something went wrong ({name}). `handraise logs` has the details.").format(name=type(error).__name__)
