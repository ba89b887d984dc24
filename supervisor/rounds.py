"""The record of automatic answers: what is about to be sent, how many came in a row, and what the person missed."""

import hashlib
import sqlite3
import time
from dataclasses import dataclass
from typing import Literal

from inbox import overview, questions
from inbox.models import MACHINES, Question
from inbox.store import Store
from settings import file
from settings.i18n import N_, _, ngettext
from settings.supervision import Mode

Stage = Literal["", "countdown", "away", "reviewing"]
_SAME_ROUNDS_ALLOWED = 2
_MOST_LISTED = 50
_VERDICTS = {"continue": N_("Told to continue"), "complete": N_("Found complete"), "away": N_("Away text sent")}
_UNDECIDED = """FROM questions CROSS JOIN rounds ON question = id WHERE listed AND stage != '' AND state = 'open'
                AND touched_at IS NULL AND rounds.process = questions.process AND listen_until > :now
                AND rounds.process IN (SELECT id FROM processes)"""
_UNREAD = "FROM rounds CROSS JOIN questions ON id = question WHERE unread AND project = ?"


@dataclass(frozen=True)
class Decision:
    question: int
    time: str
    title: str
    verdict: str
    instruction: str


def enter(store: Store, process: str, question_id: int, stage: Stage, seconds: float = 0) -> None:
    sql = """REPLACE INTO rounds (question, process, stage, due_at) SELECT id, ?, ?, ? FROM questions WHERE id = ?"""
    with store.write(sync=False):
        store.run(sql, [process, stage, time.time() + seconds, question_id])


def leave(store: Store, process: str, question_id: int) -> None:
    with store.write(sync=False):
        store.run("UPDATE rounds SET stage = '' WHERE question = ? AND process = ?", [question_id, process])


def under_way(store: Store) -> list[sqlite3.Row]:
    """The questions that a machine is going to answer."""
    return store.rows(f"SELECT id, project, for_person, stage, due_at {_UNDECIDED}", {"now": time.time()})


def stop_countdowns(store: Store, shown: int | None) -> None:
    """The person is there, so all that they can see is theirs, and not only the question in front."""
    with store.write(sync=False):
        for row in under_way(store):
            if row["for_person"]:
                store.update("questions", row["id"], touched_at=time.time(), timeouts=0)
        if shown is not None:  # its countdown may be about to start
            questions.touch(store, shown)


def start_afresh(store: Store, project: str, mode: Mode) -> None:
    """The person chose a mode: that is a sign of life for the caps, and holds for the questions that wait now."""
    with store.write(wake_callers=True):
        store.remember(f"mode_chosen_at:{project}", time.time())
        for question in questions.listed(store):
            if mode != "manual" and question.project == project and question.status.is_open:
                store.update("questions", question.id, touched_at=None, notice="")


def mark(text: str, evidence: str) -> str:
    return hashlib.sha256(repr((text.casefold().split(), evidence)).encode()).hexdigest()[:16]


def limit_reached(store: Store, question: Question) -> str:
    """Why no machine may answer again, or ""."""
    settings, streak = file.current().supervisor, _streak(store, question)
    if len(streak) >= settings.max_rounds:
        text = ngettext(
            "{count} automatic answer in a row is the limit, so this one is yours.",
            "{count} automatic answers in a row are the limit, so this one is yours.",
            settings.max_rounds,
        )
        return text.format(count=settings.max_rounds)
    if streak and time.time() - streak[-1]["answered_at"] > settings.max_minutes * 60:
        text = _("Automatic answers have gone on for more than {duration}, so this one is yours.")
        return text.format(duration=overview.duration(settings.max_minutes * 60))
    return ""


def repeats(store: Store, question: Question, report_mark: str, advice_mark: str) -> bool:
    """The same report, or the same advice, once too often with no change in the files or the checks."""
    same = (row["report_mark"] == report_mark or row["advice_mark"] == advice_mark for row in _streak(store, question))
    return sum(same) >= _SAME_ROUNDS_ALLOWED


def _streak(store: Store, question: Question) -> list[sqlite3.Row]:
    """The project's automatic answers since the person's last one, newest first.

    Other agents' rounds count, or restarting the agent would lift the caps; but not once their task is over.
    """
    settings = file.current().supervisor
    sql = """SELECT agent, answered_by, answered_at, verdict, report_mark, advice_mark
             FROM questions LEFT JOIN rounds ON question = id WHERE project = ? AND answered_at > ?
             ORDER BY answered_at DESC LIMIT ?"""
    since = store.recall(f"mode_chosen_at:{question.project}", 0)
    streak, others_count, next_at = [], True, time.time()
    for row in store.rows(sql, [question.project, since, settings.max_rounds * 20]):
        if row["answered_by"] not in MACHINES:
            break
        is_own = row["agent"] == question.agent
        if not is_own and (row["verdict"] == "complete" or next_at - row["answered_at"] > settings.max_minutes * 60):
            others_count = False
        if row["verdict"] and (is_own or others_count):
            streak.append(row)
            next_at = row["answered_at"]
    return streak


def record(store: Store, question_id: int, verdict: str, instruction: str, marks: tuple[str, str]) -> None:
    sql = """UPDATE rounds SET stage = '', unread = 1, verdict = ?, instruction = ?, report_mark = ?, advice_mark = ?
             WHERE question = ?"""
    store.run(sql, [verdict, instruction, *marks, question_id])


def unread(store: Store, project: str) -> tuple[int, list[Decision]]:
    """How many decisions the person has not acknowledged, and the newest of them."""
    sql = f"""SELECT id, title, coalesce(answered_at, due_at) AS moment, verdict, substr(instruction, 1, 600) AS words,
              count(*) OVER () AS total {_UNREAD} ORDER BY id DESC LIMIT {_MOST_LISTED}"""
    rows = store.rows(sql, [project])
    return rows[0]["total"] if rows else 0, [
        Decision(row["id"], overview.clock(row["moment"]), row["title"], _(_VERDICTS[row["verdict"]]), row["words"])
        for row in rows
    ]


def acknowledge(store: Store, project: str) -> None:
    with store.write(sync=False):
        store.run(f"UPDATE rounds SET unread = 0 WHERE question IN (SELECT id {_UNREAD})", [project])
        questions.mark_seen(store, project)
