"""The agents that are connected, and the projects from which any has asked."""

import json
import time
from collections.abc import Iterable

from inbox.models import Agent
from inbox.store.database import Table


class Agents(Table):
    def add(self, agent_id: str, process: str, conversation: str, project: str, client: str, number: int) -> None:
        sql = "INSERT INTO agents (id, process, conversation, project, client, number) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.run(sql, [agent_id, process, conversation, project, client, number])

    def has(self, agent_id: str) -> bool:
        return self._db.row("SELECT 1 FROM agents WHERE id = ?", [agent_id]) is not None

    def any_on(self, process: str) -> bool:
        return self._db.row("SELECT 1 FROM agents WHERE process = ? LIMIT 1", [process]) is not None

    def connected(self, project: str | None = None) -> list[Agent]:
        sql = """SELECT id, project, client, number,
                     iif(count(*) OVER (PARTITION BY project, client) > 1, client || ' #' || number, client)
                 FROM agents WHERE :project IS NULL OR project = :project ORDER BY project, client, number"""
        return [Agent(*row) for row in self._db.rows(sql, {"project": project})]

    def forget(self, process: str, conversations: Iterable[str]) -> None:
        """Forget some agents of a process that outlives them. One that calls again gets its id back."""
        sql = "DELETE FROM agents WHERE process = ? AND conversation IN (SELECT value FROM json_each(?))"
        with self._db.write(sync=False):
            self._db.run(sql, [process, json.dumps(list(conversations))])

    def forget_silent(self, process: str, since: float, connected_conversations: Iterable[str]) -> None:
        """Forget those that hold no connection, and have not listened for an answer `since` a time."""
        sql = """DELETE FROM agents WHERE process = ? AND conversation NOT IN (SELECT value FROM json_each(?))
                 AND (SELECT id FROM questions WHERE project = agents.project AND agent = agents.id AND listen_until > ?
                      ORDER BY id DESC LIMIT 1) IS NULL"""
        with self._db.write(sync=False):
            self._db.run(sql, [process, json.dumps(list(connected_conversations)), since])

    def record_project(self, path: str, client: str) -> None:
        self._db.run("REPLACE INTO projects VALUES (?, ?, ?)", [path, client, time.time()])

    def projects(self, limit: int = -1) -> dict[str, str]:
        """Each project with the last client that asked from it; the most recent first."""
        rows = self._db.rows("SELECT path, client FROM projects ORDER BY asked_at DESC LIMIT ?", [limit])
        return {row["path"]: row["client"] for row in rows}
