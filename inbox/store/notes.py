"""Notes, queued and sent."""

import sqlite3
import time
from typing import Any

from inbox.models import Note, Reply
from inbox.store.database import Table


class Notes(Table):
    def add(self, reply: Reply, **columns: Any) -> int:
        now = time.time()
        times = {"written_at": now, "confirmed_at": now, "position": now}
        return self._db.insert("notes", reply=reply.dump(), **times | columns)

    def update(self, note_id: int, **columns: Any) -> None:
        self._db.update("notes", note_id, **columns)

    def remove(self, note_id: int) -> None:
        self._db.run("DELETE FROM notes WHERE id = ?", [note_id])

    def move_to_top(self, note_id: int) -> None:
        self.update(note_id, position=self._db.value("SELECT min(position) - 1 FROM notes WHERE state != 'sent'"))

    def find(self, note_id: int) -> Note | None:
        return next(iter(self._select("id = ?", note_id)), None)

    def unsent(self, project: str | None = None) -> list[Note]:
        """Those that are queued or being sent, in the order in which they go out."""
        return [note for note in self._select("state != 'sent'") if project in (None, note.project)]

    def sent(self, project: str, limit: int = 5) -> list[Note]:
        """The last that went out in a project, newest first."""
        sql = "SELECT * FROM notes WHERE project = ? AND state = 'sent' ORDER BY id DESC LIMIT ?"
        return [_from_row(row) for row in self._db.rows(sql, [project, limit])]

    def carried_by(self, question_id: int, state: str = "sent") -> list[Note]:
        """Those that a call on this question took."""
        return self._select("carrier = ? AND state = ?", question_id, state)

    def late_answers(self, question_id: int) -> list[Note]:
        """Those that hold this question's answer, and have not gone out."""
        return self._select("answers = ? AND state != 'sent'", question_id)

    def _select(self, where: str, *values: object) -> list[Note]:
        return [
            _from_row(row) for row in self._db.rows(f"SELECT * FROM notes WHERE {where} ORDER BY position, id", values)
        ]


def _from_row(row: sqlite3.Row) -> Note:
    flags = {name: bool(row[name]) for name in ("by_person", "ends_turn")}
    plain = ("id", "project", "written_at", "confirmed_at", "quote", "answers", "carrier", "state", "sent_at")
    columns: dict[str, Any] = {name: row[name] for name in plain} | flags
    return Note(reply=Reply.load(row["reply"]), by=row["written_by"], recipient=row["agent"], **columns)
