"""Figures about the history."""

from dataclasses import dataclass

from inbox.history import Scope
from inbox.store import Store


@dataclass(frozen=True)
class Figure:
    group: str  # day, project, answered_by, time_to_answer or file
    name: str
    value: float


def figures(store: Store, scope: Scope, most_files: int = 10) -> list[Figure]:
    where, values = scope.where()
    counted = {
        "day": """SELECT date(asked_at, 'unixepoch', 'localtime'), count(*) FROM questions WHERE {}
                  GROUP BY 1 ORDER BY 1""",
        "project": "SELECT project, count(*) FROM questions WHERE {} GROUP BY 1 ORDER BY 2 DESC",
        "answered_by": """SELECT CASE WHEN outcome = 'dismissed' THEN 'nobody' ELSE coalesce(answered_by, 'nobody') END,
                          count(*) FROM questions WHERE {} GROUP BY 1 ORDER BY 2 DESC""",
        "file": f"""SELECT file.value, count(*) FROM requests CROSS JOIN questions USING (id),
                    json_each(details, '$.files') AS file WHERE NOT instr(details, '"files": []') AND {{}}
                    GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most_files}""",
    }
    found = [Figure(group, *row) for group, sql in counted.items() for row in store.rows(sql.format(where), values)]
    sql = f"""SELECT answered_at - asked_at FROM questions
              WHERE {where} AND outcome != 'dismissed' AND answered_by IN ('window', 'page', 'terminal')"""
    if waits := sorted(row[0] for row in store.each(sql, values)):
        for name, share in (("median", 0.5), ("90th_percentile", 0.9), ("longest", 1)):
            found.append(Figure("time_to_answer", name, round(waits[min(int(len(waits) * share), len(waits) - 1)], 1)))
    return found
