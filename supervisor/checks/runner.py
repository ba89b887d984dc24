"""Running the checks that the person has set for a project."""

import asyncio
import math
from pathlib import Path

from inbox import processes
from inbox.models import Question
from inbox.store import Store
from runtime import run_command
from settings.log import log
from settings.supervision import Check, Occasion
from supervisor import background, child_env, policy
from supervisor.checks import runs
from supervisor.checks.runs import Run, State

KEPT_BYTES = 32_000


async def run_on(store: Store, question: Question, occasion: Occasion) -> None:
    """A caller that may be on another machine starts nothing here."""
    rules = policy.of(question.project)
    # A resume that collects an answer comes here a second time.
    stale = (run.check for run in runs.latest(store, rules) if run.started_at < (question.answered_at or math.inf))
    if not question.remote and (due := [check for check in stale if check.when == occasion]):
        await work_off(store, rules.folder, runs.enqueue(store, rules.folder, due, question.id))


async def results_for(store: Store, question: Question) -> list[Run]:
    """What a review goes by: every check that runs by itself has then run since the question was asked."""
    rules = policy.of(question.project)
    if question.remote:
        return [Run(check) for check in rules.checks]
    older = (run.check for run in runs.latest(store, rules) if run.started_at < question.asked_at)
    due = [check for check in older if check.when != "button"]
    await work_off(store, rules.folder, runs.enqueue(store, rules.folder, due, question.id))
    while any(run.state in runs.ACTIVE for run in runs.latest(store, rules)):
        await _pause(store)
    return runs.latest(store, rules)


async def work_off(store: Store, folder: str, queued: dict[int, Check]) -> None:
    try:
        for run_id, check in queued.items():
            while runs.is_active(store, run_id) and runs.is_behind_another(store, folder, run_id):
                await _pause(store)
            if runs.is_active(store, run_id):
                await _run(store, folder, run_id, check)
    finally:
        for run_id in queued:
            if runs.is_active(store, run_id):
                runs.record(store, run_id, "stopped", "")


async def _pause(store: Store) -> None:
    await asyncio.sleep(background.POLL_SECONDS)
    processes.forget_dead(store)  # the run that is waited for may have died with its process


async def _run(store: Store, folder: str, run_id: int, check: Check) -> None:
    output, shown_size = run_command.Output(KEPT_BYTES), 0
    state: State = "stopped"
    code = None

    def show_progress() -> bool:
        nonlocal shown_size
        if shown_size != output.size:
            shown_size = output.size
            runs.record(store, run_id, "running", output.text)
        return runs.is_active(store, run_id)

    runs.record(store, run_id, "running", "")
    try:
        async with asyncio.timeout(check.timeout):
            work = run_command.run(check.command, Path(folder), child_env.for_check(), output)
            if (code := await background.run_while(show_progress, work)) is not None:
                state = "failed" if code else "passed"
    except TimeoutError:
        state = "late"
    except run_command.Flood:
        state = "flooded"
    except (run_command.CannotStart, OSError) as error:
        state = "unstartable"
        output.add(str(error).encode(errors="replace"))
    finally:
        runs.record(store, run_id, state, output.text, code)
        log.info("check run %d: %s", run_id, state)
