"""Running the checks that the person has set for a project."""

import asyncio
import math
import time
from collections.abc import Callable
from pathlib import Path

from inbox import processes
from inbox.live import LiveInbox
from inbox.models import Question
from runtime import run_command
from settings.log import log
from settings.supervision import Check, Occasion
from supervisor import background, child_env, policy
from supervisor.checks import runs
from supervisor.checks.runs import Run, State

KEPT_BYTES = 32_000
_PROGRESS_SECONDS = 0.2


async def run_on(inbox: LiveInbox, question: Question, occasion: Occasion) -> None:
    """Run the checks that are set for this occasion. A caller that may be on another machine starts nothing here."""
    rules = policy.of(question.project)
    # A resume that collects an answer comes here a second time.
    stale = (
        run.check for run in runs.latest(inbox.store, rules) if run.started_at < (question.answered_at or math.inf)
    )
    if question.is_local:
        await run_all(inbox, rules.folder, [check for check in stale if check.when == occasion], question.id)


async def results_for(inbox: LiveInbox, question: Question) -> list[Run]:
    """The runs that a review goes by, once every check that runs by itself has run since the question was asked."""
    store, rules = inbox.store, policy.of(question.project)
    if not question.is_local:
        return [Run(check) for check in rules.checks]
    older = (run.check for run in runs.latest(store, rules) if run.started_at < question.asked_at)
    await run_all(inbox, rules.folder, [check for check in older if check.when != "button"], question.id)
    await _wait_while(inbox, lambda: any(run.state in runs.ACTIVE for run in runs.latest(store, rules)))
    return runs.latest(store, rules)


async def run_all(inbox: LiveInbox, folder: str, checks: list[Check], question_id: int | None) -> None:
    """Queue the checks and run them in turn: two test suites in one folder would trip over each other."""
    table = inbox.store.check_runs
    queued = {table.enqueue(folder, runs.identity(check), question_id, inbox.process.id): check for check in checks}

    def must_wait() -> bool:
        return table.is_active(run_id) and table.is_behind_another(folder, run_id)

    try:
        for run_id, check in queued.items():
            await _wait_while(inbox, must_wait)
            if table.is_active(run_id):
                await _run(inbox, folder, run_id, check)
    finally:
        for run_id in filter(table.is_active, queued):
            table.record(run_id, "stopped", "")


async def _wait_while(inbox: LiveInbox, is_busy: Callable[[], bool]) -> None:
    def is_free() -> bool:
        processes.forget_dead(inbox.store)  # the run that is waited for may have died with its process
        return not is_busy()

    await inbox.until(is_free, background.POLL_SECONDS)


async def _run(inbox: LiveInbox, folder: str, run_id: int, check: Check) -> None:
    store = inbox.store
    output, shown_size = run_command.Output(KEPT_BYTES), 0
    state: State = "stopped"
    code, show_at = None, 0.0

    def show_progress() -> bool:
        nonlocal shown_size, show_at
        if shown_size != output.size and time.monotonic() >= show_at:  # storing it rings, which brings us here again
            shown_size, show_at = output.size, time.monotonic() + _PROGRESS_SECONDS
            store.check_runs.record(run_id, "running", output.text)
        return store.check_runs.is_active(run_id)

    store.check_runs.record(run_id, "running", "")
    try:
        async with asyncio.timeout(check.timeout):
            work = run_command.run(check.command, Path(folder), child_env.for_check(), output)
            if (code := await background.run_while(inbox, show_progress, work, _PROGRESS_SECONDS)) is not None:
                state = "failed" if code else "passed"
    except TimeoutError:
        state = "late"
    except run_command.Flood:
        state = "flooded"
    except (run_command.CannotStart, OSError) as error:
        state = "unstartable"
        output.add(str(error).encode(errors="replace"))
    finally:
        store.check_runs.record(run_id, state, output.text, code)
        log.info("check run %d: %s", run_id, state)
