"""The SQLite database that all processes share: opening, migrating, transactions, and clear errors."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from settings import paths
from settings.errors import HandraiseError
from settings.i18n import _

APPLICATION_ID = 0x48526973
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
Parameters = Sequence[Any] | Mapping[str, Any]


class StoreError(HandraiseError):
    pass


class Store:
    """One connection, for one thread."""

    def __init__(self, timeout: float = 5.0) -> None:
        self._wake_callers = False
        try:
            self.path = paths.database_file()
        except OSError as error:
            raise StoreError(_("The data folder cannot be used: {reason}").format(reason=error)) from error
        with self._explained():
            self._connection = sqlite3.connect(self.path, timeout=timeout, isolation_level=None)
            self._connection.row_factory = sqlite3.Row
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        with self._explained():
            return self._connection.execute(sql, parameters)

    def each(self, sql: str, parameters: Parameters = ()) -> Iterator[sqlite3.Row]:
        with self._explained():
            yield from self._connection.execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.row(sql, parameters)
        return None if row is None else row[0]

    def insert(self, table: str, /, **columns: Any) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.run(sql, list(columns.values())).lastrowid or 0

    def update(self, table: str, row_id: int, /, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.run(f"UPDATE {table} SET {assignments} WHERE id = ?", [*columns.values(), row_id])

    @contextlib.contextmanager
    def write(self, *, wake_callers: bool = False, sync: bool = True) -> Iterator[None]:
        """A transaction, after which the window and the page are rung; with `wake_callers`, waiting calls too.

        Without `sync` it survives any crash of a process, but does not wait for the disk. Nested, it joins the outer.
        """
        if self._connection.in_transaction:
            self._wake_callers |= wake_callers
            yield
            return
        self._wake_callers = wake_callers
        self.run(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
        self.run("BEGIN IMMEDIATE")
        changes = self._connection.total_changes
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.run("ROLLBACK")
        if self._connection.total_changes != changes:
            self.ring(wake_callers=self._wake_callers)

    def ring(self, *, wake_callers: bool = True) -> None:
        from runtime import doorbell

        sql = "SELECT port FROM processes WHERE ? OR role IN ('window', 'web') ORDER BY role = 'window'"
        with contextlib.suppress(StoreError):  # the change is made; the others will find it when they poll
            doorbell.ring(row["port"] for row in self.rows(sql, [wake_callers]))

    def recall(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM memory WHERE key = ?", [key])
        return default if stored is None else json.loads(stored)

    def remember(self, key: str, value: Any) -> None:
        with self.write(sync=False):
            self.run("REPLACE INTO memory VALUES (?, ?)", [key, json.dumps(value)])

    def _prepare(self) -> None:
        if self.value("PRAGMA user_version") < len(MIGRATIONS):
            self._migrate()
        self._refuse_foreign()
        # A future migration that old code cannot live with says so here.
        if self.recall("oldest_usable_schema", 0) > len(MIGRATIONS):
            message = _("{path} was written by a newer Handraise. Run `handraise update`, then restart the client.")
            raise StoreError(message.format(path=self.path))
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA secure_delete = ON")

    def _refuse_foreign(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID and self.value("SELECT count(*) FROM sqlite_master"):
            raise StoreError(_("{path} is not a Handraise database. Move it away.").format(path=self.path))

    def _migrate(self) -> None:
        import filelock

        # A file lock, because the switch to WAL fails at once when another process is at it too.
        with filelock.FileLock(paths.data_dir("locks") / "migration.lock", timeout=60):
            self._refuse_foreign()
            self.run("PRAGMA journal_mode = WAL")
            applied = self.value("PRAGMA user_version")
            for version, script in enumerate(MIGRATIONS[applied:], applied + 1):
                marks = f"PRAGMA user_version = {version}; PRAGMA application_id = {APPLICATION_ID};"
                self._connection.executescript(f"BEGIN IMMEDIATE; {script.read_text('utf-8')}\n{marks} COMMIT;")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own mistakes
        except (sqlite3.DatabaseError, OSError) as error:
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    message = _("The disk that holds {path} is full. Free some space and try again.")
                case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                    message = _("Another program has locked {path}. Close it and try again.")
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    message = _("{path} is damaged, and was left as it is. Run `handraise stop`, then move it away.")
                case _:
                    message = _("{path} cannot be used ({reason}). Check the disk's free space and the permissions.")
            raise StoreError(message.format(path=self.path, reason=error)) from error
