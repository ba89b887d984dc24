"""The agent's side of a question: a call opens or resumes it, collects what is there, and lets go.

A hand-over has two steps. `collect` only reads the answer; `confirm` records it as handed over once the result has
been written. A crash between them leaves the answer uncollected, and never reports what did not happen.
"""

import hashlib
import hmac
import math
import os
import re
import sqlite3
import time
from dataclasses import dataclass, replace

from inbox import agents, drafts, notes, projects, questions, results
from inbox.agents import Caller
from inbox.models import MACHINES, Refused, Reply, Request, Status
from inbox.results import Result
from inbox.store import Store
from runtime import locks

RESUME_SECONDS = 60  # an agent that was told to resume counts as listening for this long
LATE_SECONDS = 5  # this far past the soft timeout (the machine slept), the client may have given up
_FINISHED_LISTED = 20
_OVER = "That question is over, and its answer is not given twice. Call without `resume` to ask anew."
_TOKEN = re.compile(r"(\d{1,18})-([0-9a-f]+)-\d+")


@dataclass(frozen=True)
class Call:
    id: str
    question: int
    caller: Caller
    agent: str
    deadline: float  # by the wall clock, which also runs while the machine sleeps


@dataclass(frozen=True)
class Handover:
    """A result on its way to the client."""

    call: Call
    result: Result
    rest: Result | None = None
    holds_answer: bool = False
    holds_notes: bool = False


class Superseded(Refused):
    """Another call has the question now, or it was deleted."""


def open_question(store: Store, process: str, caller: Caller, request: Request, *, for_person: bool = True) -> Call:
    """A new question, or the same one again if no call waits on it."""
    words = repr((caller.project, request.message, request.options, request.prompts))
    fingerprint = hashlib.sha256(words.encode()).hexdigest()[:32]
    branch = "" if caller.remote else projects.branch(caller.project)
    with store.write():
        agent = agents.register(store, process, caller)
        twins = store.rows(
            """SELECT id, call, process, listen_until FROM questions
               WHERE fingerprint = ? AND state IN ('open', 'answered') ORDER BY id""",
            [fingerprint],
        )
        free = next((twin["id"] for twin in twins if not _has_call(twin)), None)
        call = _new_call(0, caller, agent)
        columns = _held_by(call, process) | {"ticket": os.urandom(8).hex(), "branch": branch, "remote": caller.remote}
        if caller.client.abandons_silently:
            sql = "UPDATE questions SET perhaps_abandoned = 1 WHERE listed AND agent = ? AND call IS NOT NULL"
            store.run(sql, [agent])
        if free is None:
            question_id = store.insert(
                "questions",
                asked_at=time.time(),
                project=caller.project,
                title=_title(request),
                fingerprint=fingerprint,
                for_person=for_person,
                repeat_of=twins[0]["id"] if twins else None,
                **columns,
            )
            store.insert("requests", id=question_id, details=request.details(), message=request.message)
            _recover_dismissed_draft(store, question_id, fingerprint)
        else:
            question_id = free
            _reopen(store, question_id, request)
            store.update("questions", question_id, **columns)
        store.run("REPLACE INTO projects VALUES (?, ?, ?)", [caller.project, caller.client.label, time.time()])
    return replace(call, question=question_id)


def resume(store: Store, process: str, caller: Caller, token: str) -> Call:
    """Take up the question that the token names. Any of its tokens works, since a client may miss the newest."""
    match = _TOKEN.search(token)
    with store.write(wake_callers=True):
        sql = "SELECT id, ticket, state, project FROM questions WHERE id = ?"
        row = store.row(sql, [int(match[1])]) if match else None
        if not (match and row and hmac.compare_digest(row["ticket"], match[2])):
            raise Refused(
                "This `resume` token is unknown or no longer valid. Call again with `message` and without it."
            )
        if row["state"] not in ("open", "answered"):
            raise Refused(_OVER)
        caller = replace(caller, project=row["project"])
        call = _new_call(row["id"], caller, agents.register(store, process, caller))
        store.update("questions", call.question, **_held_by(call, process))
    return call


def collect(store: Store, call: Call, *, with_notes: bool = False) -> Handover | None:
    """The answer, the next part of a long result or, if asked for, the notes that are due. Else None."""
    row = _held_row(store, call)
    if not (row["state"] == "answered" or row["rest"] or (with_notes and notes.queued(store, call.caller.project))):
        return None
    with store.write(sync=False):
        row = _held_row(store, call)
        if row["rest"]:
            whole = Result.load(row["rest"])
            is_answer = not store.value("SELECT 1 FROM notes WHERE carrier = ? AND state = 'sending'", [call.question])
        elif is_answer := row["state"] == "answered":
            if store.value("SELECT 1 FROM notes WHERE answers = ? AND state = 'sending'", [call.question]):
                raise Refused(_OVER)
            _withdraw_late_note(store, call.question)
            reply = Reply.load(row["reply"])
            details = store.value("SELECT details FROM requests WHERE id = ?", [call.question])
            whole = results.of_answer(Request.load("", details), reply, row["outcome"], row["answered_by"])
        elif due := notes.claim(store, call.caller.project, call.agent, call.question):
            whole = due
        else:
            return None
        head, rest = results.split(whole, call.caller.client)
        if rest:
            lead = (
                f'Part {head.part} of a long reply; more follows. To get it, call with resume="{_token(store, call)}".'
            )
        else:
            lead = f"Part {head.part}, the last." if head.part > 1 else ""
        tail = "" if rest or is_answer else f'The question is still open: resume="{_token(store, call)}" waits for it.'
    head = replace(head, remark=" ".join(filter(None, (lead, head.remark, tail))))
    return Handover(call, head, rest, holds_answer=is_answer, holds_notes=not is_answer)


def time_out(store: Store, call: Call, max_timeouts: int, cause: str = "") -> Handover:
    """Let go of the question for now. Nothing changes for the person, unless the agent is unlikely to come back."""
    overslept = time.time() > call.deadline + LATE_SECONDS
    with store.write(sync=False):
        timeouts = _held_row(store, call)["timeouts"] + 1
        end_turn = 0 < max_timeouts <= timeouts
        listen_until = 0 if end_turn or overslept else time.time() + RESUME_SECONDS
        store.update("questions", call.question, call=None, timeouts=timeouts, listen_until=listen_until)
        return Handover(call, results.waiting(_token(store, call), end_turn=end_turn, cause=cause))


def confirm(store: Store, handover: Handover) -> None:
    """The result has been written to the client."""
    call, now = handover.call, time.time()
    if not (handover.holds_answer or handover.holds_notes):
        return
    with store.write():
        if store.value("SELECT call FROM questions WHERE id = ?", [call.question]) == call.id:
            store.update("questions", call.question, call=None, listen_until=now + RESUME_SECONDS)
        store.update("questions", call.question, rest=handover.rest.dump() if handover.rest else None)
        if handover.rest:
            return
        if handover.holds_notes:
            notes.mark_sent(store, call.question)
            return
        store.update("questions", call.question, state="delivered", delivered_at=now)
        store.run(
            """UPDATE questions SET listed = 0 WHERE id IN (SELECT id FROM questions
               WHERE listed AND (state IN ('delivered', 'closed') OR outcome = 'dismissed')
               ORDER BY id DESC LIMIT -1 OFFSET ?)""",
            [_FINISHED_LISTED],
        )


def abandon(store: Store, call: Call) -> None:
    """The call ended with no result written: it was cancelled, or the client has gone."""
    with store.write():
        sql = "UPDATE questions SET call = NULL, listen_until = 0 WHERE id = ? AND call = ? RETURNING rest"
        if (row := store.row(sql, [call.question, call.id])) and not row["rest"]:
            notes.put_back(store, call.question)


def _new_call(question_id: int, caller: Caller, agent: str) -> Call:
    deadline = time.time() + (caller.client.soft_timeout or math.inf)
    return Call(os.urandom(8).hex(), question_id, caller, agent, deadline)


def _held_by(call: Call, process: str) -> dict[str, object]:
    return {
        "call": call.id,
        "process": process,
        "agent": call.agent,
        "client": call.caller.client.label,
        "listen_until": call.deadline + LATE_SECONDS,
        "perhaps_abandoned": False,
    }


def _has_call(row: sqlite3.Row) -> bool:
    return row["call"] is not None and locks.is_alive(row["process"])


def _held_row(store: Store, call: Call) -> sqlite3.Row:
    sql = "SELECT state, rest, reply, outcome, answered_by, timeouts FROM questions WHERE id = ? AND call = ?"
    if (row := store.row(sql, [call.question, call.id])) is None:
        raise Superseded("A newer call has taken over this question, or the user deleted it. This is not an approval.")
    return row


def _token(store: Store, call: Call) -> str:
    """New each time: Gemini takes a repeated call for a loop."""
    sql = "UPDATE questions SET tokens = tokens + 1 WHERE id = ? RETURNING id || '-' || ticket || '-' || tokens"
    return str(store.value(sql, [call.question]))


def _reopen(store: Store, question_id: int, request: Request) -> None:
    """The asker may be another chat, so an uncollected answer turns back into a draft for the person to confirm."""
    question = questions.get(store, question_id)
    if question.answered_by not in MACHINES and (uncollected := questions.reply_of(store, question_id)):
        draft = drafts.merged(replace(uncollected, appended=()), drafts.load(store, question_id))
        drafts.put(store, question_id, draft)
    _withdraw_late_note(store, question_id)
    # Notes that the last call took may have arrived. With no carrier they are held for the person.
    store.run("UPDATE notes SET carrier = NULL WHERE carrier = ? AND state = 'sending'", [question_id])
    store.run("UPDATE requests SET details = ? WHERE id = ?", [request.details(), question_id])
    store.update(
        "questions",
        question_id,
        state="open",
        listed=True,
        seen=question.seen and question.status is Status.WAITING,
        times_asked=question.times_asked + 1,
        timeouts=0,
        **dict.fromkeys(("outcome", "reply", "answered_by", "answered_at", "rest")),
    )


def _withdraw_late_note(store: Store, question_id: int) -> None:
    store.run("DELETE FROM notes WHERE answers = ? AND state != 'sent'", [question_id])


def _recover_dismissed_draft(store: Store, question_id: int, fingerprint: str) -> None:
    sql = "SELECT id, outcome FROM questions WHERE fingerprint = ? AND id < ? ORDER BY id DESC LIMIT 1"
    if (last := store.row(sql, [fingerprint, question_id])) and last["outcome"] == "dismissed":
        drafts.put(store, question_id, drafts.load(store, last["id"]))
        drafts.put(store, last["id"], Reply())


def _title(request: Request) -> str:
    start = (request.message or request.prompts[0].question)[:2000]
    lines = (re.sub(r"^[\s#>]+|\*\*|`|\[!\w+\]", "", line).strip() for line in start.splitlines() if line[:3] != "```")
    return next(filter(None, lines), "…")[:200]
