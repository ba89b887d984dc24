"""One call, from its arguments to its result: the way in for MCP and for `handraise ask`."""

from collections.abc import Mapping
from typing import Any

from connectors.arguments import parse_request, text_argument
from connectors.call_waiter import CallWaiter, Heartbeat
from inbox.agents import Caller
from inbox.calls import Handover
from settings.log import log
from supervisor import start


async def handle_call(
    waiter: CallWaiter, caller: Caller, arguments: Mapping[str, Any], heartbeat: Heartbeat | None = None
) -> Handover:
    """Ask or resume, and wait. Whoever writes the result out then calls `waiter.record_result`."""
    start.refuse_reviewer()
    await waiter.wait_for_records()
    if token := resume_token(arguments):
        call = waiter.resume(caller, token)
    else:
        request = parse_request(arguments)
        call = waiter.open(caller, request, for_person=not start.takes_first(caller, request))
    how = "resumed" if token else "asked"
    log.debug(
        "question %d %s by %s, soft timeout %g s", call.question, how, caller.client.label, caller.client.soft_timeout
    )
    start.start_supervision(waiter.store, waiter.process.id, call.question)
    return await waiter.wait(call, first_call=not token, heartbeat=heartbeat)


def resume_token(arguments: Mapping[str, Any]) -> str:
    """Models fill in unused arguments with all kinds of nothing."""
    token = text_argument(arguments, "resume").strip()
    return "" if token.lower() in ("null", "none", "false") else token
