"""Who is alive. Each process holds a file lock, which the system releases on any death."""

import contextlib
import os
from pathlib import Path
from typing import Literal

from inbox import doorbell
from inbox.store import Store, StoreError
from settings import paths
from settings.product import VERSION

Role = Literal["server", "window", "web"]


class Presence:
    """This process's entry, and its doorbell."""

    def __init__(self, store: Store, role: Role) -> None:
        import filelock

        self._store = store
        self.id = os.urandom(8).hex()
        self._lock = filelock.FileLock(_lock_file(self.id), thread_local=False)
        self.bell = doorbell.listen()
        self.port: int = self.bell.getsockname()[1]
        try:
            self._lock.acquire()
            with store.write(sync=False):
                store.insert("processes", id=self.id, role=role, pid=os.getpid(), port=self.port, version=VERSION)
        except (OSError, StoreError) as error:
            self._let_go()
            raise StoreError(str(error)) from error

    def asked_to_stop(self) -> bool:
        return self._store.value("SELECT 1 FROM processes WHERE id = ?", [self.id]) is None

    def leave(self) -> None:
        with contextlib.suppress(StoreError), self._store.write(sync=False):
            self._store.run("DELETE FROM processes WHERE id = ?", [self.id])
        self._let_go()

    def _let_go(self) -> None:
        self.bell.close()
        self._lock.release()
        with contextlib.suppress(OSError):
            _lock_file(self.id).unlink()


def join_alone(store: Store, role: Role) -> Presence | None:
    """Take a role that only one process may have, or return None if another has it."""
    with store.write(sync=False):
        return None if running(store, role) else Presence(store, role)


def is_alive(process_id: str) -> bool:
    import filelock

    lock_file = _lock_file(process_id)
    if not lock_file.exists():
        return False
    try:
        with filelock.FileLock(lock_file, timeout=0):
            return False
    except filelock.Timeout:
        return True


def running(store: Store, role: Role) -> bool:
    return any(is_alive(row["id"]) for row in store.rows("SELECT id FROM processes WHERE role = ?", [role]))


def reap(store: Store) -> None:
    """Forget the dead, with their agents. What they were asked stays."""
    dead = [row["id"] for row in store.rows("SELECT id FROM processes") if not is_alive(row["id"])]
    if not dead:
        return
    with store.write(sync=False):
        for process_id in dead:
            store.run("DELETE FROM processes WHERE id = ?", [process_id])
            with contextlib.suppress(OSError):
                _lock_file(process_id).unlink()


def ask_to_stop(store: Store, role: Role) -> list[str]:
    """Remove the entries of a role; each process ends itself when it finds its own gone. Returns their ids."""
    with store.write():
        removed = store.rows("DELETE FROM processes WHERE role = ? RETURNING id, port", [role])
        alive = {row["id"]: row["port"] for row in removed if is_alive(row["id"])}
    doorbell.ring(alive.values())
    return list(alive)


def is_newer(version: str, than: str) -> bool:
    if version == than:
        return False
    from packaging.version import Version

    return Version(version) > Version(than)


def _lock_file(process_id: str) -> Path:
    return paths.data_dir("locks") / f"{process_id}.lock"
