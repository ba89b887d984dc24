"""What the asking side calls: whether the reviewer gets a question first, and its supervision from then on."""

from inbox.agents import Caller
from inbox.models import Request


def takes_first(caller: Caller, request: Request) -> bool:
    """True if the question is not shown to the person until the reviewer hands it over."""
    return False


def attend(question_id: int) -> None:
    """Called for each call that opens or resumes the question. Returns at once."""
