"""What a call needs of supervision while that is on: whether the reviewer gets the question first, and its start."""

from inbox.live import LiveInbox
from inbox.models import Caller, Refused, Request
from settings import file
from supervisor import auto_answer, child_env, policy


def refuse_reviewer() -> None:
    """Refuse a call that comes from a reviewer: its question would start another reviewer."""
    if file.current().supervisor.has_reviewer and child_env.is_inside_reviewer():
        raise Refused("You are Handraise's reviewer, and cannot call it. Reply with your verdict.")


def takes_first(caller: Caller, request: Request) -> bool:
    """Whether the question stays hidden from the person until the reviewer hands it over."""
    if not file.current().supervisor.has_reviewer or policy.offers_choices(request):
        return False
    return policy.of(caller.project).mode == "auto"


_watched: set[tuple[LiveInbox, int]] = set()


def start_supervision(inbox: LiveInbox, question_id: int) -> None:
    """Watch the question on the inbox's event loop, unless an earlier call on it already has that going."""

    async def watch() -> None:
        try:
            await auto_answer.supervise(inbox, question_id)
        finally:
            _watched.remove(key)
        await auto_answer.run_checks_after(inbox, question_id)

    if (key := (inbox, question_id)) not in _watched:
        _watched.add(key)
        inbox.start(watch())
