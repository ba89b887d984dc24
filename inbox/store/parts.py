"""The parts of each question's result that have not been recorded as written."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from inbox.models import Result
from inbox.store.database import Table


class Part(NamedTuple):
    result: Result
    holds_answer: bool  # else notes
    was_written: bool = False  # and then the client's cancel came


class Parts(Table):
    def add(self, question_id: int, parts: Iterable[Part]) -> None:
        for result, holds_answer, was_written in parts:
            words = result.status, result.remark, json.dumps(result.images), result.body
            self._db.run(
                """REPLACE INTO parts (question, number, holds_answer, was_written, status, remark, images, body)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                [question_id, result.part, holds_answer, was_written, *words],
            )

    def of(self, question_id: int, limit: int = -1) -> list[Part]:
        """A question's parts, in the order in which they go out."""
        rows = self._db.rows("SELECT * FROM parts WHERE question = ? ORDER BY number LIMIT ?", [question_id, limit])
        return [
            Part(
                Result(row["status"], row["remark"], row["body"], tuple(json.loads(row["images"])), row["number"]),
                bool(row["holds_answer"]),
                bool(row["was_written"]),
            )
            for row in rows
        ]

    def remove(self, question_id: int, number: int) -> None:
        self._db.run("DELETE FROM parts WHERE question = ? AND number = ?", [question_id, number])

    def clear(self, question_id: int, *, holds_answer: bool) -> None:
        self._db.run("DELETE FROM parts WHERE question = ? AND holds_answer = ?", [question_id, holds_answer])
