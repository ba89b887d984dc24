"""The agent's side of a question: a call opens or resumes it, and lets go of it."""

import hashlib
import hmac
import math
import os
import re
import time
from dataclasses import dataclass, replace

from content import summary
from inbox import conversations, drafts, notes, processes, question_state
from inbox.models import Caller, Conversation, Question, Refused, Reply, Request, Status
from inbox.store import Store
from inbox.store.questions import CANCELLED, CallRecord
from runtime import clock, locks

RESUME_SECONDS = 60  # an agent that was told to resume counts as listening for this long
LATE_SECONDS = 5  # this far past the soft timeout (the machine slept), the client may have given up
OVER = "That question is over, and its answer is not given twice. Call without `resume` to ask anew."
_TOKEN = re.compile(r"(\d{1,18})-([0-9a-f]+)-\d+")


@dataclass(frozen=True)
class Call:
    id: str
    question: int
    caller: Caller
    conversation: str
    deadline: float  # by `runtime.clock`


class Superseded(Refused):
    """Another call has the question now, or it was deleted."""


def open_question(store: Store, process: str, caller: Caller, request: Request, *, for_person: bool = True) -> Call:
    """Store a new question, or reopen the one whose asker asks it again."""
    words = repr((caller.project, request.message, request.options, request.prompts))
    fingerprint = hashlib.sha256(words.encode()).hexdigest()[:32]
    with store.write():
        conversation = conversations.join(store, process, caller)
        if twins := store.questions.with_words(caller.client.label, fingerprint):
            processes.forget_dead(store)
            twins = store.questions.with_words(caller.client.label, fingerprint)
        again = next((twin for twin in twins if _is_asked_again(store, twin, conversation)), None)
        if caller.client.abandons_silently:
            store.questions.doubt_calls_of(conversation.id)
        if conversation.is_certain and not caller.is_subagent:  # it asks this instead of resuming
            store.questions.end_pauses_of(conversation.id)
        call = _new_call(0, caller, conversation)
        columns = _held_by(call, process) | {"ticket": os.urandom(8).hex(), "remote": caller.remote}
        columns["branch"] = conversation.branch
        if again:
            question_id = again.id
            _reopen(store, again, request)
            store.questions.update(question_id, **columns)
            store.conversations.forget_if_empty(again.conversation)
        else:
            prompts = "\n".join(prompt.question for prompt in request.prompts)
            question_id = store.questions.add(
                request,
                asked_at=time.time(),
                project=caller.project,
                title=summary.title(request.message or prompts),
                asks=summary.asking_sentence(request.message) or (summary.title(prompts) if prompts else None),
                fingerprint=fingerprint,
                for_person=for_person,
                repeat_of=next((twin.id for twin in twins if twin.status is Status.WAITING), None),
                **columns,
            )
            _recover_dismissed_draft(store, question_id, caller, fingerprint)
        task = summary.title(request.original_task) if request.original_task.strip() else ""
        store.conversations.update(
            conversation.id, is_idle=False, is_archived=False, prompt=conversation.prompt or task
        )
        store.conversations.record_project(caller.project, caller.client.label)
        notes.queue_uncollected(store, conversation, but=question_id)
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
            raise Refused(OVER)
        question = store.questions.get(record.id)
        if record.process != process:
            processes.forget_dead(store)
        caller = replace(caller, project=question.project)
        conversation = conversations.rejoin(store, process, caller, question)
        if record.call:  # that call never told what became of its result
            notes.hold_carried(store, record.id)
        call = _new_call(record.id, caller, conversation)
        store.questions.update(call.question, tokens=record.tokens + 1, **_held_by(call, process))
        store.conversations.update(conversation.id, is_idle=False, is_archived=False)
        store.conversations.forget_if_empty(question.conversation)
    return call


def abandon(store: Store, call: Call) -> None:
    """Record that the call ended with no result written: it was cancelled, or the client has gone."""
    with store.write(wake_callers=True):
        if not ((record := store.questions.call_record(call.question)) and record.call == call.id):
            return
        store.questions.update(call.question, call=None, listen_until=CANCELLED)
        conversations.guess_idle(store, call.conversation, True)
        for part in store.parts.of(call.question, limit=1):
            if part.result.part == 1 and not part.was_written:  # so none of it has arrived
                store.parts.clear(call.question, holds_answer=part.holds_answer)
                for note in store.notes.carried_by(call.question, "sending"):
                    store.notes.update(note.id, state="queued", carrier=None)


def has_call(store: Store, question_id: int) -> bool:
    """Whether a call of a living process waits on the question at this moment."""
    record = store.questions.call_record(question_id)
    return record is not None and record.call is not None and locks.is_alive(record.process)


def held_record(store: Store, call: Call) -> CallRecord:
    """The record of the question that the call holds. Raises Superseded if it no longer does."""
    if not (record := store.questions.call_record(call.question)) or record.call != call.id:
        raise Superseded("A newer call has taken over this question, or the user deleted it. This is not an approval.")
    return record


def withdraw_late_note(store: Store, question_id: int) -> None:
    for note in store.notes.late_answers(question_id):
        if note.carrier and note.state == "sending":
            notes.hold_carried(store, note.carrier)
        store.notes.remove(note.id)


def _is_asked_again(store: Store, twin: Question, asker: Conversation) -> bool:
    """Whether the asker takes over an earlier question with its words. The person then confirms any answer again."""
    if has_call(store, twin.id) or any(note.state == "sending" for note in store.notes.late_answers(twin.id)):
        return False
    earlier = conversations.get(store, twin.conversation)
    if earlier.is_certain and earlier.id == asker.id:
        return True
    if earlier.is_certain and twin.outcome:  # that answer waits for its own chat
        return False
    return twin.was_cancelled or earlier.has_ended


def _new_call(question_id: int, caller: Caller, conversation: Conversation) -> Call:
    deadline = clock.now() + (caller.client.soft_timeout or math.inf)
    return Call(os.urandom(8).hex(), question_id, caller, conversation.id, deadline)


def _held_by(call: Call, process: str) -> dict[str, object]:
    return {
        "call": call.id,
        "process": process,
        "agent": call.conversation,
        "client": call.caller.client.label,
        "listen_until": call.deadline + LATE_SECONDS,
        "perhaps_abandoned": False,
    }


def _reopen(store: Store, question: Question, request: Request) -> None:
    """Reopen a question. The asker may be another chat, so an uncollected answer becomes a draft to be confirmed."""
    if question.by_person and (uncollected := store.questions.reply(question.id)):
        drafts.restore(store, question.id, uncollected)
    withdraw_late_note(store, question.id)
    notes.hold_carried(store, question.id)
    store.questions.set_details(question.id, request)
    question_state.reopen(store, question)


def _recover_dismissed_draft(store: Store, question_id: int, caller: Caller, fingerprint: str) -> None:
    last = store.questions.last_with_words(caller.client.label, fingerprint, question_id)
    if last and last.outcome == "dismissed":
        store.drafts.put(question_id, store.drafts.get(last.id))
        store.drafts.put(last.id, Reply())
