"""How times, authors and a question's status are put into words for the person."""

import time

from inbox.models import Question, Status
from settings.i18n import N_, _

AUTHORS = {
    "window": N_("you"),
    "page": N_("you, on the web page"),
    "terminal": N_("you, in a terminal"),
    "reviewer": N_("the reviewer"),
    "away": N_("the away text"),
    "api": N_("the API"),
}


def status_text(question: Question) -> str:
    """What the person should know before they write, or about what they wrote. Empty if it simply waits."""
    match question.status:
        case Status.WAITING if question.perhaps_abandoned:
            return _("This agent has asked something else since, and may no longer be listening here.")
        case Status.WAITING if question.repeat_of:
            return _("This repeats a question that was still open. Each gets its own answer.")
        case Status.WAITING:
            return question.notice
        case Status.UNAWAITED if question.project:
            return _("The agent stopped waiting. Your reply is kept and can go out with its next call.")
        case Status.UNAWAITED:
            return _("The agent stopped waiting. Your reply is kept in case it comes back to this question.")
        case Status.HANDING_OVER:
            return _("Answered by {who}. The agent has not collected all of it yet.").format(
                who=author(question.answered_by)
            )
        case Status.UNCOLLECTED:
            return _("The agent did not collect this answer. It is kept, and can go out as a note.")
        case Status.QUEUED:
            return _("Queued. It goes out as a note with the agent's next call.")
        case _ if question.outcome == "dismissed":
            return _("Dismissed without an answer.")
        case Status.DELIVERED:
            message = _("Answered by {who}, and handed to the client at {time}.")
            return message.format(who=author(question.answered_by), time=clock(question.delivered_at or 0))
        case _:
            return _("Closed. This answer was not handed over.")


def author(by: str | None) -> str:
    return _(AUTHORS.get(by or "window", by or ""))


def clock(moment: float) -> str:
    """The time of day, with the date unless it is today's."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", then)


def duration(seconds: float) -> str:
    for unit, template in ((86_400, N_("{count} d")), (3_600, N_("{count} h")), (60, N_("{count} min"))):
        if seconds >= unit:
            return _(template).format(count=int(seconds // unit))
    return _("{count} s").format(count=max(0, int(seconds)))
