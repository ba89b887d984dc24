"""What the clients' hooks have seen of each conversation's current turn."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from inbox.store.database import Table

_KEPT_SECONDS = 30 * 24 * 3600


class TurnRecord(NamedTuple):
    # asking: a call is out. asked: with no work since. over: do not remind.
    stage: Literal["working", "asking", "asked", "over"] = "working"
    reminded: bool = False
    call: str = ""  # the client's id for its last call of our tool
    words: str = ""  # a hash of what that call asked
    agent: str | None = None  # known once it has asked
    announced: int = 0  # the last note that it was told to fetch


class Turns(Table):
    def get(self, conversation: str) -> TurnRecord:
        row = self._db.row(f"SELECT {', '.join(TurnRecord._fields)} FROM turns WHERE conversation = ?", [conversation])
        return TurnRecord(*row or ())

    def update(self, conversation: str, **columns: object) -> None:
        columns["changed_at"] = time.time()
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with self._db.write(sync=False):
            self._db.run("INSERT OR IGNORE INTO turns (conversation, changed_at) VALUES (?, 0)", [conversation])
            self._db.run(f"UPDATE turns SET {assignments} WHERE conversation = ?", [*columns.values(), conversation])

    def forget_old(self) -> None:
        self._db.run("DELETE FROM turns WHERE changed_at < ?", [time.time() - _KEPT_SECONDS])

    def may_have_notes(self, agent: str | None, projects: Collection[str]) -> bool:
        """Whether any note waits in these projects, or in the agent's. This quick look spares most hooks the rules."""
        sql = """SELECT project, project = (SELECT project FROM agents WHERE id = ?) AS is_its_agents
                 FROM notes WHERE state != 'sent'"""
        return any(row["is_its_agents"] or row["project"] in projects for row in self._db.rows(sql, [agent]))
