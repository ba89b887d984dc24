"""The small things that happen to a question without answering it."""

import time

from inbox.models import Target, conversation_in
from inbox.store import Store


def mark_seen(store: Store, target: Target | None) -> None:
    """Record that the person has seen a question, or all that is over in a conversation or a project."""
    if isinstance(target, str):
        owners = target, conversation_in(target)
        shown = [
            each
            for each in store.questions.unfinished_or_unseen()
            if (each.outcome or each.kind == "turn") and {each.project, each.conversation} & {*owners}
        ]
    else:
        shown = [question] if target and (question := store.questions.find(target)) else []
    if unseen := [each.id for each in shown if not each.seen]:
        with store.write(sync=False):
            for question_id in unseen:
                store.questions.update(question_id, seen=True)


def touch(store: Store, question_id: int, *, is_shown: bool = True) -> None:
    """Record that the person typed or clicked, so that no machine answers in their place."""
    if question := store.questions.find(question_id):
        with store.write(wake_callers=question.touched_at is None, sync=False):
            store.questions.update(question_id, touched_at=time.time(), timeouts=0, seen=question.seen or is_shown)


def hand_to_person(store: Store, question_id: int, notice: str) -> None:
    """Show the person a question that the reviewer cannot or may not answer. `notice` tells them why."""
    with store.write(wake_callers=True):
        store.questions.update(question_id, for_person=True, notice=notice)


def count_as_answered(store: Store, turn_id: int, *, by_person: bool) -> None:
    """Record who followed a finished turn up, by which automatic rounds in a row are counted."""
    store.questions.update(turn_id, answered_at=time.time(), by_person=by_person)
