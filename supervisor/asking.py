"""One call, from its arguments to its result: the way in for MCP and for `handraise ask`."""

from collections.abc import Mapping
from typing import Any

from inbox.agents import Caller
from inbox.arguments import parse_request, text_argument
from inbox.calls import Handover
from inbox.desk import Desk, Heartbeat
from settings.log import log
from supervisor import attend


async def ask(desk: Desk, caller: Caller, arguments: Mapping[str, Any], heartbeat: Heartbeat | None = None) -> Handover:
    """Ask or resume, and wait. Whoever writes the result out then calls `desk.settle`."""
    attend.refuse_reviewer()
    await desk.catch_up()
    if token := resume_token(arguments):
        call = desk.resume(caller, token)
    else:
        request = parse_request(arguments)
        call = desk.open(caller, request, for_person=not attend.takes_first(caller, request))
    how = "resumed" if token else "asked"
    log.debug(
        "question %d %s by %s, soft timeout %g s", call.question, how, caller.client.label, caller.client.soft_timeout
    )
    attend.attend(desk, call.question)
    return await desk.wait(call, first_call=not token, heartbeat=heartbeat)


def resume_token(arguments: Mapping[str, Any]) -> str:
    """Models fill in unused arguments with all kinds of nothing."""
    token = text_argument(arguments, "resume").strip()
    return "" if token.lower() in ("null", "none", "false") else token
