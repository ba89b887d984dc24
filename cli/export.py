"""History as text, Markdown, JSON or CSV, written piece by piece."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from cli.output import timestamp
from inbox import projects, results
from inbox.models import Exchange, Reply, Request

Record = dict[str, Any]
_FACTS = ("id", "asked_at", "project", "branch", "client", "status")
_NEWER = ("conversation", "kind")  # last, so that the older columns keep their places
_AGENT = ("message", "options", "questions", "files", "original_task", "intention", "task_complete")
_PERSON = ("outcome", "answered_by", "answered_at", "answer", "images", "notes", "unsent_draft")
SIDES = {"both": _AGENT + _PERSON, "agent": _AGENT, "person": _PERSON, "tasks": ("original_task",)}


def record(exchange: Exchange) -> Record:
    question, request, reply = exchange.question, exchange.request, exchange.reply or Reply()
    return {
        "id": question.id,
        "asked_at": timestamp(question.asked_at),
        "project": question.project,
        "branch": question.branch,
        "client": question.client,
        "status": str(question.status),
        "conversation": question.conversation,
        "kind": question.kind,
        "message": request.message,
        "options": list(request.options),
        "questions": [asdict(prompt) for prompt in request.prompts],
        "files": list(request.files),
        "original_task": request.original_task,
        "intention": request.intention,
        "task_complete": request.task_complete,
        "outcome": question.outcome,
        "answered_by": question.answered_by,
        "answered_at": timestamp(question.answered_at),
        "answer": _words(request, reply),
        "images": [str(path) for picture in reply.images for path in picture.paths],
        "notes": [
            {"by": note.by, "text": "\n\n".join(filter(None, (note.choices, _words(Request(""), note.reply))))}
            for note in exchange.notes
        ],
        "unsent_draft": _words(request, exchange.draft),
    }


def _words(request: Request, reply: Reply) -> str:
    """A reply as the agent got it. Text alone needs no label."""
    return reply.text if reply.is_empty or reply == Reply(reply.text) else results.describe(request, reply)


def records(exchanges: Iterable[Exchange], side: str) -> Iterator[Record]:
    tasks = set()
    for whole in map(record, map(_without_machines, exchanges) if side == "person" else exchanges):
        if side == "tasks":
            if not whole["original_task"] or (task := (whole["project"], whole["original_task"])) in tasks:
                continue
            tasks.add(task)
        if side == "person" and not (whole["answer"] or whole["notes"] or whole["unsent_draft"]):
            continue
        yield {name: whole[name] for name in _FACTS + SIDES[side] + _NEWER}


def _without_machines(exchange: Exchange) -> Exchange:
    notes = [note for note in exchange.notes if note.by_person]
    return replace(exchange, reply=exchange.reply if exchange.question.by_person else None, notes=notes)


def _sections(entry: Record) -> Iterator[tuple[str, str]]:
    asked = [entry.get("message", ""), "\n".join(f"- {option}" for option in entry.get("options", ()))]
    for prompt in entry.get("questions", ()):
        asked.append("\n".join([prompt["question"], *(f"- {option['label']}" for option in prompt["options"])]))
    fate = "" if entry["status"] == "delivered" or entry.get("outcome") == "dismissed" else ", not handed over"
    sections = [
        ("Task", entry.get("original_task")),
        ("Agent", "\n\n".join(filter(None, asked))),
        ("Next step", entry.get("intention")),
        ("Files", "\n".join(f"- {path}" for path in entry.get("files", ()))),
        *((f"Note ({note['by']})", note["text"]) for note in entry.get("notes", ())),
        (
            f"Answer ({entry.get('answered_by')}{fate})",
            entry.get("outcome") and (entry["answer"] or f"[{entry['outcome']}]"),
        ),
        ("Draft, not sent", entry.get("unsent_draft")),
    ]
    return ((heading, text) for heading, text in sections if text)


def _heading(entry: Record) -> str:
    return f"#{entry['id']} · {entry['asked_at']} · {projects.name(entry['project'])} · {entry['client']}"


def _text(entries: Iterable[Record], side: str) -> Iterator[str]:
    for entry in entries:
        yield f"=== {_heading(entry)}\n\n" + "".join(f"--- {name}\n{text}\n\n" for name, text in _sections(entry))


def _markdown(entries: Iterable[Record], side: str) -> Iterator[str]:
    # As quotes, so that a heading or an open fence in one message cannot swallow the next.
    for entry in entries:
        sections = (f"**{name}**\n\n{results.quoted(text)}\n\n" for name, text in _sections(entry))
        yield f"## {_heading(entry)}\n\n{''.join(sections)}"


def _json(entries: Iterable[Record], side: str) -> Iterator[str]:
    yield "["
    for index, entry in enumerate(entries):
        yield ("," if index else "") + "\n" + json.dumps(entry, ensure_ascii=False)
    yield "\n]\n"


def _csv(entries: Iterable[Record], side: str) -> Iterator[str]:
    def line(cells: Iterable[Any]) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, quoting=csv.QUOTE_ALL).writerow(map(_cell, cells))
        return buffer.getvalue()

    yield line(_FACTS + SIDES[side] + _NEWER)
    yield from (line(entry.values()) for entry in entries)


def _cell(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else "" if value is None else str(value)
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if is_formula else text


FORMATS: dict[str, Callable[[Iterable[Record], str], Iterator[str]]] = {
    "text": _text,
    "markdown": _markdown,
    "json": _json,
    "csv": _csv,
}
