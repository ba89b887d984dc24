"""Figures about the history."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from inbox.models import Scope
from inbox.store import Store
from inbox.store.history import conditions

_MOST_FILES = 10


@dataclass(frozen=True)
class Figure:
    group: str  # day, project, answered_by, file or time_to_answer
    name: str
    value: float


def figures(store: Store, scope: Scope) -> list[Figure]:
    where, values = _questions_in(scope)
    projects = store.db.rows(
        f"SELECT project, count(*) FROM questions WHERE {where} GROUP BY 1 ORDER BY 2 DESC", values
    )
    authors = Counter[str]()
    for author, outcome, count in store.db.rows(
        f"SELECT answered_by, outcome, count(*) FROM questions WHERE {where} GROUP BY 1, 2", values
    ):
        authors["nobody" if outcome in (None, "dismissed") else author] += count
    files = store.db.rows(
        f"""SELECT file.value, count(*) FROM requests CROSS JOIN questions USING (id),
            json_each(details, '$.files') AS file WHERE NOT instr(details, '"files": []') AND {where}
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_FILES}""",
        values,
    )
    return [
        *_days(store, scope),
        *(Figure("project", *row) for row in projects),
        *(Figure("answered_by", *pair) for pair in authors.most_common()),
        *(Figure("file", *row) for row in files),
        *_waits(store, scope),
    ]


def _days(store: Store, scope: Scope) -> Iterator[Figure]:
    """Count the questions of each day through the index, which is faster than turning each time into a date."""
    while True:
        where, values = _questions_in(scope)
        sql = f"SELECT min(asked_at) FROM questions INDEXED BY questions_by_time WHERE {where}"
        if (first := store.db.value(sql, values)) is None:
            return
        day = date.fromtimestamp(first)
        where, values = _questions_in(replace(scope, first_day=day, last_day=day))
        count = store.db.value(f"SELECT count(*) FROM questions INDEXED BY questions_by_time WHERE {where}", values)
        yield Figure("day", day.isoformat(), count)
        scope = replace(scope, first_day=day + timedelta(days=1))


def _waits(store: Store, scope: Scope) -> Iterator[Figure]:
    where, values = _questions_in(scope)
    source = f"""FROM questions INDEXED BY questions_by_wait
                 WHERE outcome != 'dismissed' AND by_person AND {where}"""
    if count := store.db.value(f"SELECT count(*) {source}", values):
        for name, share in (("median", 0.5), ("90th_percentile", 0.9), ("longest", 1)):
            above = count - 1 - min(int(count * share), count - 1)
            wait = store.db.value(
                f"SELECT answered_at - asked_at {source} ORDER BY 1 DESC LIMIT 1 OFFSET {above}", values
            )
            yield Figure("time_to_answer", name, round(wait, 1))


def _questions_in(scope: Scope) -> tuple[str, dict[str, Any]]:
    """Leave out the exchanges that only hold notes, by their ids, so that the small indexes still cover the query."""
    where, values = conditions(scope)
    return f"{where} AND questions.id NOT IN (SELECT id FROM questions WHERE kind != 'question')", values
