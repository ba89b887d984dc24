"""The processes that use this inbox: their roles, their doorbells, and which of them are alive."""

import contextlib
import os
from typing import Literal

from inbox.store import Store, StoreError
from runtime import doorbell, locks
from settings.product import VERSION

Role = Literal["server", "window", "web"]


class Registration:
    """This process's entry, and its doorbell."""

    def __init__(self, store: Store, role: Role) -> None:
        self._store = store
        try:
            self._lock = locks.ProcessLock()
        except OSError as error:
            raise StoreError(str(error)) from error
        self.id, self.bell = self._lock.id, doorbell.listen()
        self.port: int = self.bell.getsockname()[1]
        try:
            with store.write(sync=False):
                store.insert("processes", id=self.id, role=role, pid=os.getpid(), port=self.port, version=VERSION)
        except StoreError:
            self._let_go()
            raise

    def asked_to_stop(self) -> bool:
        return self._store.value("SELECT 1 FROM processes WHERE id = ?", [self.id]) is None

    def leave(self) -> None:
        with contextlib.suppress(StoreError), self._store.write(sync=False):
            self._store.run("DELETE FROM processes WHERE id = ?", [self.id])
        self._let_go()

    def _let_go(self) -> None:
        self.bell.close()
        self._lock.release()


def join_alone(store: Store, role: Role) -> Registration | None:
    """Take a role that only one process may have, or return None if another has it."""
    with store.write(sync=False):
        return None if running(store, role) else Registration(store, role)


def running(store: Store, role: Role) -> bool:
    return any(locks.is_alive(row["id"]) for row in store.rows("SELECT id FROM processes WHERE role = ?", [role]))


def forget_dead(store: Store) -> None:
    """Forget the dead, with their agents. What they were asked stays."""
    dead = [row["id"] for row in store.rows("SELECT id FROM processes") if not locks.is_alive(row["id"])]
    if not dead:
        return
    with store.write(sync=False):
        for process_id in dead:
            store.run("DELETE FROM processes WHERE id = ?", [process_id])
            locks.remove(process_id)


def ask_to_stop(store: Store, role: Role) -> list[str]:
    """Remove the entries of a role; each process ends itself when it finds its own gone. Returns their ids."""
    with store.write():
        removed = store.rows("DELETE FROM processes WHERE role = ? RETURNING id, port", [role])
        alive = {row["id"]: row["port"] for row in removed if locks.is_alive(row["id"])}
    doorbell.ring(alive.values())
    return list(alive)
