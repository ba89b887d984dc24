"""Past exchanges: reading, searching and deleting them."""

import contextlib
import itertools
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from content.picture import Picture
from inbox import drafts, notes, projects, questions, search
from inbox.models import Question, Refused, Reply, Request
from inbox.store import Store
from settings import file, paths
from settings.i18n import _

PAGE = 30
_DAY = 24 * 3600


@dataclass(frozen=True)
class Exchange:
    question: Question
    request: Request
    reply: Reply | None
    draft: Reply  # written and never sent
    notes: list[notes.Note]  # handed over with this question's call

    @property
    def words(self) -> str:
        replies = [self.reply or Reply(), self.draft, *(note.reply for note in self.notes)]
        return search.words_of(self.request, replies)


@dataclass(frozen=True)
class Scope:
    """Which exchanges are meant. Dates are local, and both ends are included."""

    projects: tuple[str, ...] | None = None
    first_day: date | None = None
    last_day: date | None = None
    before: int | None = None  # a question's id, for paging

    def where(self) -> tuple[str, dict[str, Any]]:
        conditions, values = ["1"], dict[str, Any](now=time.time())
        if self.projects is not None:
            values |= {f"project{index}": path for index, path in enumerate(self.projects)}
            conditions.append(f"project IN ({', '.join(f':project{index}' for index in range(len(self.projects)))})")
        for name, condition, value in (
            ("since", "asked_at >= :since", self.first_day and _start_of(self.first_day)),
            ("until", "asked_at < :until", self.last_day and _start_of(self.last_day + timedelta(days=1))),
            ("before", "questions.id < :before", self.before),
        ):
            if value is not None:
                conditions.append(condition)
                values[name] = value
        return " AND ".join(conditions), values


def _start_of(day: date) -> float:
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(3000, 1, 1)), datetime.min.time()).timestamp()


def known_projects(store: Store) -> list[str]:
    """The most recently used first."""
    return [row["path"] for row in store.rows("SELECT path FROM projects ORDER BY asked_at DESC")]


def projects_named(store: Store, part: str) -> tuple[str, ...]:
    """The projects at that path, else with that name, else with that in their name."""
    known, path, wanted = known_projects(store), projects.canonical(part), part.casefold()
    found = (
        [each for each in known if each and each in (part, path)]
        or [each for each in known if projects.name(each).casefold() == wanted]
        or [each for each in known if wanted in projects.name(each).casefold()]
    )
    if not found:
        raise Refused(_("No project's name contains “{part}”.").format(part=part))
    return tuple(found)


def exchanges(store: Store, scope: Scope, words: str = "", *, oldest_first: bool = False) -> Iterator[Exchange]:
    """Newest first, read as they are needed. With `words`, only those that hold them all."""
    where, values = scope.where()
    source, key = "questions", "questions.id"
    if words.split():
        search.catch_up(store)
        source, key = "search CROSS JOIN questions ON questions.id = search.rowid", "search.rowid"
        if expression := search.match_expression(words):
            where += " AND search MATCH :match"
            values["match"] = expression
        # The index knows no punctuation, so that is looked for in its copy of the text.
        for index, marks in enumerate(dict.fromkeys(re.findall(r"[^\w\s]+", words))):
            where += f" AND instr(search.words, :marks{index})"
            values[f"marks{index}"] = marks
    sql = f"""SELECT {questions.COLUMNS}, questions.reply, details, message
              FROM {source} CROSS JOIN requests ON requests.id = questions.id
              WHERE {where} ORDER BY {key} {"ASC" if oldest_first else "DESC"}"""
    wanted = words.casefold().split()
    for row in store.each(sql, values):
        exchange = Exchange(
            questions.from_row(row),
            Request.load(row["message"], row["details"]),
            Reply.load(row["reply"]) if row["reply"] else None,
            drafts.load(store, row["id"]),
            notes.carried_by(store, row["id"]),
        )
        text = exchange.words.casefold() if wanted else ""
        if all(word in text for word in wanted):
            yield exchange


def page(store: Store, scope: Scope, words: str = "", size: int = PAGE) -> list[Exchange]:
    return list(itertools.islice(exchanges(store, scope, words), size))


def exchange(store: Store, question_id: int) -> Exchange:
    return Exchange(
        questions.get(store, question_id),
        questions.request_of(store, question_id),
        questions.reply_of(store, question_id),
        drafts.load(store, question_id),
        notes.carried_by(store, question_id),
    )


def count(store: Store, scope: Scope, at_most: int = -1) -> int:
    where, values = scope.where()
    return int(store.value(f"SELECT count(*) FROM (SELECT 1 FROM questions WHERE {where} LIMIT {at_most})", values))


def last_delivery(store: Store, scope: Scope) -> float | None:
    where, values = scope.where()
    sql = f"SELECT delivered_at FROM questions WHERE {where} AND delivered_at IS NOT NULL ORDER BY id DESC LIMIT 1"
    delivered_at: float | None = store.value(sql, values)
    return delivered_at


def delete(store: Store, scope: Scope, *, finished_only: bool = False) -> int:
    """Delete exchanges with their drafts, sent notes, images and search entries. One that an agent waits on stays."""
    where, values = scope.where()
    with store.write():
        unfinished = [each for each in questions.listed(store) if not each.status.is_finished]
        kept = [each.id for each in unfinished if finished_only or each.status in ("waiting", "handing_over", "queued")]
        doomed = f"SELECT id FROM questions WHERE {where} AND id NOT IN ({', '.join(map(str, kept))})"
        files_before = _files_in_use(store)
        store.run(f"DELETE FROM search WHERE rowid IN ({doomed})", values)
        store.run(f"DELETE FROM drafts WHERE target IN (SELECT CAST(id AS TEXT) FROM ({doomed}))", values)
        store.run(
            f"DELETE FROM notes WHERE state = 'sent' AND (carrier IN ({doomed}) OR answers IN ({doomed}))", values
        )
        # A note that a hook delivered belongs to no exchange, so it goes by its own project and time.
        loose = "SELECT id, project, sent_at AS asked_at FROM notes WHERE state = 'sent' AND carrier IS NULL"
        store.run(f"DELETE FROM notes WHERE id IN (SELECT id FROM ({loose}) AS questions WHERE {where})", values)
        deleted = store.run(f"DELETE FROM questions WHERE id IN ({doomed})", values).rowcount
        store.run("DELETE FROM projects WHERE NOT EXISTS (SELECT 1 FROM questions WHERE project = path)")
        if deleted:  # the index only marks deleted words until it is merged
            store.run("INSERT INTO search (search) VALUES ('optimize')")
        files_now = _files_in_use(store)
    _delete_files(files_before - files_now, files_now)
    store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return deleted


def apply_retention(store: Store) -> None:
    """At most once a day for each value of the setting."""
    days, today = file.current().history.retention_days, date.today()
    if days and store.recall("retention_applied") != [days, today.isoformat()]:
        store.remember("retention_applied", [days, today.isoformat()])
        delete(store, Scope(last_day=today - timedelta(days=days + 1)), finished_only=True)


def holds(store: Store, picture: Picture) -> bool:
    """Whether an answer or a note has this picture. Only one that was sent has lost its original."""
    was_sent = not (picture.original_path and picture.original_path.exists())
    return was_sent and not _files_in_use(store).isdisjoint(picture.files)


def _files_in_use(store: Store) -> set[str]:
    tables = ("questions", "drafts", "notes")
    sql = " UNION ALL ".join(f"""SELECT reply FROM {table} WHERE instr(reply, '"files": [')""" for table in tables)
    pictures = (picture for row in store.each(sql) for picture in Reply.load(row["reply"]).images)
    return {name for picture in pictures for name in (*picture.files, picture.original)}


def _delete_files(unwanted: set[str], in_use: set[str]) -> None:
    """Also those that nothing refers to, unless they are new: they may be about to join a draft."""
    for path in itertools.chain(paths.data_dir("images").iterdir(), paths.data_dir("originals").iterdir()):
        with contextlib.suppress(OSError):
            if path.name in unwanted or (path.name not in in_use and time.time() - path.stat().st_mtime > _DAY):
                path.unlink()
