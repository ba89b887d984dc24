"""Who is alive. Each process holds a file lock, which the system releases on any death."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from settings import paths
from settings.errors import StoreError
from settings.i18n import _


class ProcessLock:
    """Held from its making until `release`, or the death of this process."""

    def __init__(self) -> None:
        import filelock

        self.id = os.urandom(8).hex()
        with _explained():
            self._lock = filelock.FileLock(_lock_file(self.id), thread_local=False)
            self._lock.acquire()

    def release(self) -> None:
        self._lock.release()
        remove(self.id)


def is_alive(process_id: str) -> bool:
    import filelock

    with _explained():
        if not (lock_file := _lock_file(process_id)).exists():
            return False
        try:
            with filelock.FileLock(lock_file, timeout=0):
                return False
        except filelock.Timeout:
            return True


@contextlib.contextmanager
def alone(job: str) -> Iterator[bool]:
    """Hold a job that only one process may have during the block. Gives False if another has it."""
    import filelock

    lock = filelock.FileLock(_lock_file(f"job-{zlib.crc32(os.fsencode(job)):x}"), thread_local=False)
    with _explained(), contextlib.suppress(filelock.Timeout):
        lock.acquire(timeout=0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def remove(process_id: str) -> None:
    """Delete the lock file of a process that has ended."""
    with contextlib.suppress(OSError):
        _lock_file(process_id).unlink()


def _lock_file(process_id: str) -> Path:
    return paths.data_dir("locks") / f"{process_id}.lock"


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(_("The data folder cannot be used: {reason}").format(reason=error)) from error
