"""The last run of each check, as every process sees it."""

import json
import os
import re
import shlex
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from inbox.store import Store
from settings.i18n import N_, _
from settings.supervision import Check
from supervisor.policy import Policy

State = Literal["new", "queued", "running", "passed", "failed", "late", "flooded", "unstartable", "stopped"]
ACTIVE: tuple[State, ...] = ("queued", "running")
FAILING: tuple[State, ...] = ("failed", "late", "flooded")
_WORDS: dict[State, str] = {
    "new": N_("not run yet"),
    "queued": N_("waiting for its turn"),
    "running": N_("running"),
    "passed": N_("passed"),
    "failed": N_("failed with exit code {code}"),
    "late": N_("ran out of time"),
    "flooded": N_("printed too much"),
    "unstartable": N_("could not start"),
    "stopped": N_("stopped"),
}
_IS_ACTIVE = "state IN ('queued', 'running') AND process IN (SELECT id FROM processes)"


@dataclass(frozen=True)
class Run:
    check: Check
    state: State = "new"
    started_at: float = 0
    exit_code: int | None = None
    output: str = ""

    @property
    def standing(self) -> str:
        return _(_WORDS[self.state]).format(code=self.exit_code)

    def report(self, output: str | None = None) -> str:
        """For an agent or the reviewer."""
        output = (self.output if output is None else output).rstrip()
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", output))])
        state = _WORDS[self.state].format(code=self.exit_code)
        heading = f'Check "{self.check.name}" ({shlex.join(self.check.command)}): {state}.'
        return f"{heading}\n{fence}\n{output}\n{fence}" if output else heading


def latest(store: Store, policy: Policy) -> list[Run]:
    """One for each of the project's checks. A run whose process died counts as stopped."""

    def last(check: Check) -> Run:
        sql = f"SELECT *, {_IS_ACTIVE} AS is_active FROM check_runs WHERE folder = ? AND identity = ?"
        if (row := store.row(sql, [policy.folder, _identity(check)])) is None:
            return Run(check)
        state: State = "stopped" if row["state"] in ACTIVE and not row["is_active"] else row["state"]
        return Run(check, state, row["started_at"], row["exit_code"], row["output"])

    return [last(check) for check in policy.checks]


def enqueue(store: Store, folder: str, checks: Iterable[Check], question_id: int | None) -> dict[int, Check]:
    """By the id of each run. It replaces the check's last run, which stops if it is still going."""
    sql = """REPLACE INTO check_runs (folder, identity, question, process, started_at) VALUES (?, ?, ?,
             coalesce((SELECT id FROM processes WHERE pid = ? ORDER BY rowid DESC), ''), ?) RETURNING id"""
    with store.write(sync=False):
        return {
            store.value(sql, [folder, _identity(check), question_id, os.getpid(), time.time()]): check
            for check in checks
        }


def is_active(store: Store, run_id: int) -> bool:
    return bool(store.value("SELECT state IN ('queued', 'running') FROM check_runs WHERE id = ?", [run_id]))


def is_behind_another(store: Store, folder: str, run_id: int) -> bool:
    """Two test suites in one folder would trip over each other."""
    return bool(store.value(f"SELECT 1 FROM check_runs WHERE folder = ? AND id < ? AND {_IS_ACTIVE}", [folder, run_id]))


def record(store: Store, run_id: int, state: State, output: str, exit_code: int | None = None) -> None:
    """A run that has been stopped stays so."""
    sql = """UPDATE check_runs SET output = ?, exit_code = ?, state = iif(state IN ('queued', 'running'), ?, state)
             WHERE id = ?"""
    with store.write(sync=False):
        store.run(sql, [output, exit_code, state, run_id])


def stop(store: Store, folder: str, check: Check) -> None:
    """Whichever process runs it sees this, and ends it."""
    sql = f"UPDATE check_runs SET state = 'stopped' WHERE folder = ? AND identity = ? AND {_IS_ACTIVE}"
    with store.write(sync=False):
        store.run(sql, [folder, _identity(check)])


def _identity(check: Check) -> str:
    return json.dumps([check.name, check.command])
