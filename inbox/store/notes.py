"""Notes, queued and sent."""

import sqlite3
import time
from typing import Any

from inbox.models import Note, Reply
from inbox.store.database import Table, record


class Notes(Table):
    def add(self, reply: Reply, **columns: Any) -> int:
        """Add a note, at the end of the queue unless the columns give a position."""
        now = time.time()
        defaults = {"written_at": now, "confirmed_at": now, "position": self.last_id() + 1}
        return self._db.insert("notes", reply=reply.dump(), **defaults | columns)

    def last_id(self) -> int:
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'notes'") or 0)

    def readdress(self, old: str, new: str) -> None:
        self._db.run("UPDATE notes SET agent = ? WHERE agent = ?", [new, old])

    def mark_undecided(self, project: str) -> None:
        sql = "UPDATE notes INDEXED BY notes_unsent SET is_undecided = 1"
        self._db.run(f"{sql} WHERE state != 'sent' AND agent IS NULL AND project = ?", [project])

    def update(self, note_id: int, **columns: Any) -> None:
        self._db.update("notes", note_id, **columns)

    def remove(self, note_id: int) -> None:
        self._db.run("DELETE FROM notes WHERE id = ?", [note_id])

    def move_to_top(self, note_id: int) -> None:
        self.update(note_id, position=self._db.value("SELECT min(position) - 1 FROM notes WHERE state != 'sent'"))

    def find(self, note_id: int) -> Note | None:
        return next(iter(self._select("id = ?", note_id)), None)

    def unsent(self) -> list[Note]:
        """Those that are queued or being sent, in the order in which they go out."""
        return self._select("state != 'sent'", index="INDEXED BY notes_unsent")

    def unsent_for(self, conversation: str, project: str) -> list[Note]:
        """Those for the conversation, and those for its project that name none."""
        mine = "state != 'sent' AND (agent = ? OR (agent IS NULL AND project = ?))"
        return self._select(mine, conversation, project, index="INDEXED BY notes_unsent")

    def sent(self, project: str, limit: int = 5) -> list[Note]:
        """The last that went out in the project; newest first."""
        sql = "SELECT * FROM notes WHERE project = ? AND state = 'sent' ORDER BY id DESC LIMIT ?"
        return [_from_row(row) for row in self._db.rows(sql, [project, limit])]

    def carried_by(self, question_id: int, state: str = "sent") -> list[Note]:
        """Those that a call on this question took."""
        return self._select("carrier = ? AND state = ?", question_id, state)

    def late_answers(self, question_id: int) -> list[Note]:
        """Those that hold this question's answer, and have not gone out."""
        return self._select("answers = ? AND state != 'sent'", question_id)

    def _select(self, where: str, *values: object, index: str = "") -> list[Note]:
        rows = self._db.rows(f"SELECT * FROM notes {index} WHERE {where} ORDER BY position, id", values)
        return [_from_row(row) for row in rows]


def _from_row(row: sqlite3.Row) -> Note:
    flags = {name: bool(row[name]) for name in ("by_person", "ends_turn", "is_assured", "is_undecided", "was_refused")}
    columns: dict[str, Any] = dict(row) | flags | {"reply": Reply.load(row["reply"])}
    return record(Note, columns | {"by": row["written_by"], "recipient": row["agent"]})
