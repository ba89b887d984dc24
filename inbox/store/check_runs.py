"""The last run of each check."""

import time
from typing import NamedTuple

from inbox.store.database import Table

_GOING = "state IN ('queued', 'running')"
_ALIVE = "process IN (SELECT id FROM processes)"


class RunRecord(NamedTuple):
    state: str
    started_at: float
    exit_code: int | None
    output: str


class CheckRuns(Table):
    def last(self, folder: str, identity: str) -> RunRecord | None:
        """A check's last run. One whose process died counts as stopped."""
        sql = f"""SELECT iif({_GOING} AND NOT {_ALIVE}, 'stopped', state), started_at, exit_code, output
                  FROM check_runs WHERE folder = ? AND identity = ?"""
        row = self._db.row(sql, [folder, identity])
        return None if row is None else RunRecord(*row)

    def enqueue(self, folder: str, identity: str, question_id: int | None, process: str) -> int:
        """Queue a run. It replaces the check's last one, which stops if it is still going."""
        sql = """REPLACE INTO check_runs (folder, identity, question, process, started_at) VALUES (?, ?, ?, ?, ?)
                 RETURNING id"""
        with self._db.write(wake_callers=True, sync=False):
            return int(self._db.value(sql, [folder, identity, question_id, process, time.time()]))

    def is_active(self, run_id: int) -> bool:
        return bool(self._db.value(f"SELECT {_GOING} FROM check_runs WHERE id = ?", [run_id]))

    def is_behind_another(self, folder: str, run_id: int) -> bool:
        sql = f"SELECT 1 FROM check_runs WHERE folder = ? AND id < ? AND {_GOING} AND {_ALIVE}"
        return bool(self._db.value(sql, [folder, run_id]))

    def record(self, run_id: int, state: str, output: str, exit_code: int | None = None) -> None:
        """Store a run's progress or its end. One that has been stopped stays so."""
        sql = f"UPDATE check_runs SET output = ?, exit_code = ?, state = iif({_GOING}, ?, state) WHERE id = ?"
        with self._db.write(wake_callers=state != "running", sync=False):
            self._db.run(sql, [output, exit_code, state, run_id])

    def stop(self, folder: str, identity: str) -> None:
        """Mark a run as stopped. Whichever process runs it sees this, and ends it."""
        sql = f"UPDATE check_runs SET state = 'stopped' WHERE folder = ? AND identity = ? AND {_GOING}"
        with self._db.write(wake_callers=True, sync=False):
            self._db.run(sql, [folder, identity])
