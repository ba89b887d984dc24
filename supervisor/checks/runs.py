"""The last run of each check, as every process sees it."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Literal, cast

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


@dataclass(frozen=True)
class Run:
    check: Check
    state: State = "new"
    started_at: float = 0
    exit_code: int | None = None
    output: str = ""

    @property
    def status_text(self) -> str:
        return _(_WORDS[self.state]).format(code=self.exit_code)

    def report(self, output: str | None = None) -> str:
        """The run in words, for an agent or the reviewer."""
        output = (self.output if output is None else output).rstrip()
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", output))])
        state = _WORDS[self.state].format(code=self.exit_code)
        heading = f'Check "{self.check.name}" ({shlex.join(self.check.command)}): {state}.'
        return f"{heading}\n{fence}\n{output}\n{fence}" if output else heading


def latest(store: Store, policy: Policy) -> list[Run]:
    """The last run of each of the project's checks."""

    def last(check: Check) -> Run:
        record = store.check_runs.last(policy.folder, identity(check))
        return Run(check, cast(State, record.state), *record[1:]) if record else Run(check)

    return [last(check) for check in policy.checks]


def identity(check: Check) -> str:
    return json.dumps([check.name, check.command])
