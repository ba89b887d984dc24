"""The agent's side of a question: a call opens or resumes it, collects what is there, and lets go.

A hand-over has two steps. `collect` only reads the answer; `confirm` records it as handed over once the result has
been written. A crash between them leaves the answer uncollected, and never reports what did not happen.
"""

import hashlib
import hmac
import math
import os
import re
import time
from dataclasses import dataclass, replace

from inbox import agents, drafts, notes, projects, question_state, results
from inbox.models import Caller, Question, Refused, Reply, Request
from inbox.results import Result
from inbox.store import Store
from inbox.store.questions import CallRecord
from runtime import locks

RESUME_SECONDS = 60  # an agent that was told to resume counts as listening for this long
LATE_SECONDS = 5  # this far past the soft timeout (the machine slept), the client may have given up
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
    """Store a new question, or reopen the same one if no call waits on it."""
    words = repr((caller.project, request.message, request.options, request.prompts))
    fingerprint = hashlib.sha256(words.encode()).hexdigest()[:32]
    branch = "" if caller.remote else projects.branch(caller.project)
    with store.write():
        agent = agents.register(store, process, caller)
        twins = store.questions.with_words(fingerprint)
        free = next((twin for twin in twins if not has_call(store, twin.id)), None)
        call = _new_call(0, caller, agent)
        columns = _held_by(call, process) | {"ticket": os.urandom(8).hex(), "branch": branch, "remote": caller.remote}
        if caller.client.abandons_silently:
            store.questions.doubt_calls_of(agent)
        if free is None:
            question_id = store.questions.add(
                request,
                asked_at=time.time(),
                project=caller.project,
                title=_title(request),
                fingerprint=fingerprint,
                for_person=for_person,
                repeat_of=twins[0].id if twins else None,
                **columns,
            )
            _recover_dismissed_draft(store, question_id, fingerprint)
        else:
            question_id = free.id
            _reopen(store, free, request)
            store.questions.update(question_id, **columns)
        store.agents.record_project(caller.project, caller.client.label)
    return replace(call, question=question_id)


def resume(store: Store, process: str, caller: Caller, token: str) -> Call:
    """Take up the question that the token names. Any of its tokens works, since a client may miss the newest."""
    match = _TOKEN.search(token)
    with store.write(wake_callers=True):
        record = store.questions.call_record(int(match[1])) if match else None
        if not (match and record and hmac.compare_digest(record.ticket, match[2])):
            raise Refused(
                "This `resume` token is unknown or no longer valid. Call again with `message` and without it."
            )
        if record.state not in ("open", "answered"):
            raise Refused(_OVER)
        caller = replace(caller, project=store.questions.get(record.id).project)
        call = _new_call(record.id, caller, agents.register(store, process, caller))
        store.questions.update(call.question, **_held_by(call, process))
    return call


def collect(store: Store, call: Call, *, with_notes: bool = False) -> Handover | None:
    """Get the answer, the next part of a long result or, if asked for, the notes that are due. Else None."""
    record = _held_record(store, call)
    if not (record.state == "answered" or record.rest or (with_notes and notes.queued(store, call.caller.project))):
        return None
    with store.write(sync=False):
        record = _held_record(store, call)
        if record.rest:
            whole, is_answer = Result.load(record.rest), not store.notes.carried_by(call.question, "sending")
        elif is_answer := record.state == "answered":
            if any(note.state == "sending" for note in store.notes.late_answers(call.question)):
                raise Refused(_OVER)
            _withdraw_late_note(store, call.question)
            request = store.questions.request(call.question, with_message=False)
            reply = store.questions.reply(call.question) or Reply()
            whole = results.of_answer(request, reply, store.questions.get(call.question))
        elif due := notes.claim(store, call.caller.project, call.agent, call.question):
            whole = due
        else:
            return None
        head, rest = results.split(whole, call.caller.client)
        token = store.questions.next_token(call.question) if rest or not is_answer else ""
    if rest:
        lead = f'Part {head.part} of a long reply; more follows. To get it, call with resume="{token}".'
    else:
        lead = f"Part {head.part}, the last." if head.part > 1 else ""
    tail = "" if rest or is_answer else f'The question is still open: resume="{token}" waits for it.'
    head = replace(head, remark=" ".join(filter(None, (lead, head.remark, tail))))
    return Handover(call, head, rest, holds_answer=is_answer, holds_notes=not is_answer)


def time_out(store: Store, call: Call, max_timeouts: int, advice: str = "") -> Handover:
    """Let go of the question for now. Nothing changes for the person, unless the agent is unlikely to come back."""
    overslept = time.time() > call.deadline + LATE_SECONDS
    with store.write(sync=False):
        timeouts = _held_record(store, call).timeouts + 1
        end_turn = 0 < max_timeouts <= timeouts
        listen_until = 0 if end_turn or overslept else time.time() + RESUME_SECONDS
        store.questions.update(call.question, call=None, timeouts=timeouts, listen_until=listen_until)
        token = store.questions.next_token(call.question)
    return Handover(call, results.waiting(token, end_turn=end_turn, cause=advice))


def confirm(store: Store, handover: Handover) -> None:
    """Record that the result was written to the client."""
    call = handover.call
    if not (handover.holds_answer or handover.holds_notes):
        return
    with store.write():
        if not (record := store.questions.call_record(call.question)):
            return
        if record.call == call.id:
            store.questions.update(call.question, call=None, listen_until=time.time() + RESUME_SECONDS)
        store.questions.update(call.question, rest=handover.rest.dump() if handover.rest else None)
        if handover.rest:
            return
        if handover.holds_answer:
            question_state.deliver(store, call.question)
        for note in store.notes.carried_by(call.question, "sending") if handover.holds_notes else ():
            notes.record_sent(store, note)


def abandon(store: Store, call: Call) -> None:
    """Record that the call ended with no result written: it was cancelled, or the client has gone."""
    with store.write(wake_callers=True):
        if (record := store.questions.call_record(call.question)) and record.call == call.id:
            store.questions.update(call.question, call=None, listen_until=0)
            for note in () if record.rest else store.notes.carried_by(call.question, "sending"):
                store.notes.update(note.id, state="queued", carrier=None)


def has_call(store: Store, question_id: int) -> bool:
    """Whether a call of a living process waits on the question at this moment."""
    record = store.questions.call_record(question_id)
    return record is not None and record.call is not None and locks.is_alive(record.process)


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


def _held_record(store: Store, call: Call) -> CallRecord:
    if not (record := store.questions.call_record(call.question)) or record.call != call.id:
        raise Superseded("A newer call has taken over this question, or the user deleted it. This is not an approval.")
    return record


def _reopen(store: Store, question: Question, request: Request) -> None:
    """Reopen a question. The asker may be another chat, so an uncollected answer becomes a draft to be confirmed."""
    if question.by_person and (uncollected := store.questions.reply(question.id)):
        drafts.restore(store, question.id, uncollected)
    _withdraw_late_note(store, question.id)
    # Notes that the last call took may have arrived. With no carrier they are held for the person.
    for note in store.notes.carried_by(question.id, "sending"):
        store.notes.update(note.id, carrier=None)
    store.questions.set_details(question.id, request)
    question_state.reopen(store, question)


def _withdraw_late_note(store: Store, question_id: int) -> None:
    for note in store.notes.late_answers(question_id):
        store.notes.remove(note.id)


def _recover_dismissed_draft(store: Store, question_id: int, fingerprint: str) -> None:
    if (last := store.questions.last_with_words(fingerprint, question_id)) and last.outcome == "dismissed":
        store.drafts.put(question_id, store.drafts.get(last.id))
        store.drafts.put(last.id, Reply())


def _title(request: Request) -> str:
    start = (request.message or request.prompts[0].question)[:2000]
    lines = (re.sub(r"^[\s#>]+|\*\*|`|\[!\w+\]", "", line).strip() for line in start.splitlines() if line[:3] != "```")
    return next(filter(None, lines), "…")[:200]
