"""Conversations, and the projects from which any has asked."""

import json
import time
from collections.abc import Iterable
from typing import Any

from inbox.models import Conversation
from inbox.store.database import Table, record

_FLAGS = ("is_certain", "is_idle", "is_archived", "can_be_woken")
_SELECT = """
    SELECT *, (SELECT title FROM questions WHERE agent = conversations.id ORDER BY id LIMIT 1) AS first_title,
        (SELECT max(id) FROM questions WHERE agent = conversations.id) AS last_exchange,
        (SELECT coalesce(asks, title) FROM questions WHERE agent = conversations.id AND kind != 'note'
         AND NOT is_dialog ORDER BY id DESC LIMIT 1) AS last_line,
        process IN (SELECT id FROM processes WHERE role = 'relay') AS can_be_woken
    FROM conversations
"""
_IS_EMPTY = """
    NOT EXISTS (SELECT 1 FROM questions WHERE agent = conversations.id)
    AND NOT EXISTS (SELECT 1 FROM notes WHERE agent = conversations.id)
    AND NOT EXISTS (SELECT 1 FROM drafts WHERE target = 'conversation//' || conversations.id)
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Conversations(Table):
    def add(self, **columns: Any) -> None:
        self._db.insert("conversations", changed_at=time.time(), **columns)

    def update(self, conversation_id: str, **columns: Any) -> None:
        self._db.update("conversations", conversation_id, **columns)

    def find(self, conversation_id: str) -> Conversation | None:
        return next(iter(self._select("id = ?", conversation_id)), None)

    def of_chat(self, client: str, chat: str) -> Conversation | None:
        found = self._select("chat != '' AND chat = ? AND client = ? ORDER BY changed_at DESC", chat, client)
        return next(iter(found), None)

    def among(self, ids: Iterable[str]) -> list[Conversation]:
        return self._select(f"id {_AMONG}", json.dumps(list(ids)))

    def connected(self, project: str | None = None) -> list[Conversation]:
        """Those that a server carries now."""
        found = self._select("process IN (SELECT id FROM processes) ORDER BY project, client, number")
        return [each for each in found if project in (None, each.project)]

    def ended(self, limit: int = -1, *, archived: bool = False) -> list[Conversation]:
        """The most recent first."""
        return self._select("process IS NULL AND is_archived = ? ORDER BY changed_at DESC LIMIT ?", archived, limit)

    def count_ended(self) -> int:
        return int(self._db.value("SELECT count(*) FROM conversations WHERE process IS NULL AND is_archived = 0"))

    def archive_ended(self, but: Iterable[str]) -> None:
        sql = f"UPDATE conversations SET is_archived = 1 WHERE process IS NULL AND is_archived = 0 AND id NOT {_AMONG}"
        self._db.run(sql, [json.dumps(list(but))])

    def end(self, ids: Iterable[str]) -> None:
        """End these. One with nothing in it is forgotten."""
        chosen = json.dumps(list(ids))
        self._db.run(f"DELETE FROM conversations WHERE id {_AMONG} AND {_IS_EMPTY}", [chosen])
        self._db.run(
            f"UPDATE conversations SET process = NULL, changed_at = ? WHERE id {_AMONG}", [time.time(), chosen]
        )

    def forget_if_empty(self, conversation_id: str | None = None) -> None:
        """Forget that conversation, or any, if it has ended with nothing in it."""
        which = "id = :id" if conversation_id else ":id IS NULL"
        self._db.run(
            f"DELETE FROM conversations WHERE {which} AND process IS NULL AND {_IS_EMPTY}", {"id": conversation_id}
        )

    def is_empty(self, conversation_id: str) -> bool:
        return bool(self._db.value(f"SELECT {_IS_EMPTY} FROM conversations WHERE id = ?", [conversation_id]))

    def record_project(self, path: str, client: str) -> None:
        self._db.run("REPLACE INTO projects VALUES (?, ?, ?)", [path, client, time.time()])

    def projects(self) -> list[str]:
        """Those from which an agent has asked, the most recent first."""
        return [row["path"] for row in self._db.rows("SELECT path FROM projects ORDER BY asked_at DESC")]

    def _select(self, where: str, *values: object) -> list[Conversation]:
        rows = self._db.rows(f"{_SELECT} WHERE {where}", values)
        columns: list[dict[str, Any]] = [dict(row) | {name: bool(row[name]) for name in _FLAGS} for row in rows]
        return [record(Conversation, each) for each in columns]
