"""What the asking side calls: whether the reviewer gets a question first, and its supervision from then on."""

from inbox import questions
from inbox.agents import Caller
from inbox.models import Refused, Request
from inbox.store import Store
from settings import file, supervision
from supervisor import child_env, policy


def refuse_reviewer() -> None:
    """A reviewer's question would start another reviewer."""
    if file.current().supervisor.has_reviewer and child_env.is_inside_reviewer():
        raise Refused("You are Handraise's reviewer, and cannot call it. Reply with your verdict.")


def takes_first(caller: Caller, request: Request) -> bool:
    """True if the question is not shown to the person until the reviewer hands it over."""
    if not file.current().supervisor.has_reviewer or policy.offers_choices(request):
        return False
    return policy.of(caller.project).mode == "auto"


def start_supervision(store: Store, process: str, question_id: int) -> None:
    """Called for each call that opens or resumes the question. Returns at once."""
    if supervision.is_on(file.current()):
        from supervisor import auto_answer

        auto_answer.start(process, question_id)
    elif not store.value("SELECT for_person FROM questions WHERE id = ?", [question_id]):
        questions.hand_to_person(store, question_id, "")  # it was first asked while supervision was on
