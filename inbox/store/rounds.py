"""What stands in for the person on each question, and what it decided."""

import time
from typing import Literal, NamedTuple

from inbox.store.database import Table
from runtime import clock

Stage = Literal["", "countdown", "away", "reviewing"]
_UNREAD = "FROM rounds CROSS JOIN questions ON id = question WHERE unread AND project = ?"


class Pending(NamedTuple):
    question: int
    project: str
    for_person: bool
    stage: Stage
    due_at: float


class Answered(NamedTuple):
    conversation: str
    by_person: bool
    answered_at: float
    verdict: str | None
    report_mark: str | None  # hashes, by which a repeated round is known
    advice_mark: str | None


class Decided(NamedTuple):
    question: int
    title: str
    moment: float
    verdict: str
    instruction: str


class Rounds(Table):
    def enter(self, process: str, question_id: int, stage: Stage, seconds: float = 0) -> None:
        sql = "REPLACE INTO rounds (question, process, stage, due_at) SELECT id, ?, ?, ? FROM questions WHERE id = ?"
        with self._db.write(sync=False):
            self._db.run(sql, [process, stage, time.time() + seconds, question_id])

    def leave(self, process: str, question_id: int) -> None:
        with self._db.write(sync=False):
            self._db.run("UPDATE rounds SET stage = '' WHERE question = ? AND process = ?", [question_id, process])

    def record(self, question_id: int, verdict: str, instruction: str, marks: tuple[str, str]) -> None:
        sql = """UPDATE rounds SET stage = '', unread = 1, verdict = ?, instruction = ?, report_mark = ?,
                 advice_mark = ? WHERE question = ?"""
        self._db.run(sql, [verdict, instruction, *marks, question_id])

    def under_way(self) -> list[Pending]:
        """The questions that a machine is going to answer."""
        sql = """SELECT id, project, for_person, stage, due_at FROM questions CROSS JOIN rounds ON question = id
                 WHERE listed AND stage != '' AND state = 'open' AND touched_at IS NULL AND listen_until > ?
                 AND rounds.process = questions.process AND rounds.process IN (SELECT id FROM processes)"""
        return [Pending(*row) for row in self._db.rows(sql, [clock.now()])]

    def answered(self, project: str, since: float, limit: int) -> list[Answered]:
        """The project's last answers, by anyone; newest first."""
        sql = """SELECT agent, by_person, answered_at, verdict, report_mark, advice_mark
                 FROM questions LEFT JOIN rounds ON question = id WHERE project = ? AND answered_at > ?
                 ORDER BY answered_at DESC LIMIT ?"""
        return [Answered(*row) for row in self._db.rows(sql, [project, since, limit])]

    def unread(self, project: str, limit: int) -> tuple[int, list[Decided]]:
        """How many decisions the person has not acknowledged, and the newest of them."""
        sql = f"""SELECT count(*) OVER (), id, title, coalesce(answered_at, due_at), verdict,
                  substr(instruction, 1, 600) {_UNREAD} ORDER BY id DESC LIMIT ?"""
        rows = self._db.rows(sql, [project, limit])
        return rows[0][0] if rows else 0, [Decided(*row[1:]) for row in rows]

    def mark_read(self, project: str) -> None:
        self._db.run(f"UPDATE rounds SET unread = 0 WHERE question IN (SELECT id {_UNREAD})", [project])
