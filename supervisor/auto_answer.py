"""Supervises one question, across its calls, for as long as its agent waits."""

import asyncio
import functools
import threading
from typing import Literal

from inbox import answers, drafts, questions
from inbox.models import Question, Reply, Status
from inbox.store import Store, StoreError
from settings import file
from settings.errors import HandraiseError
from settings.i18n import _
from settings.log import log
from supervisor import background, policy, rounds
from supervisor.checks import runner
from supervisor.reviewer import review

Plan = Literal["person", "away", "countdown", "at once"]

_lock = threading.Lock()
_called_again: dict[int, bool] = {}  # for each question that is being watched


def start(process: str, question_id: int) -> None:
    with _lock:
        is_watched = question_id in _called_again
        _called_again[question_id] = is_watched
    if not is_watched:
        background.start(lambda store: Watch(store, process, question_id).run())


class Watch:
    def __init__(self, store: Store, process: str, question_id: int) -> None:
        self._store, self._process, self._id = store, process, question_id

    async def run(self) -> None:
        while True:
            try:
                await self._attend()
            except StoreError as error:  # a lock or a full disk may pass, and nobody else would take the question
                log.error("question %d: supervision will try again: %s", self._id, error)
                await asyncio.sleep(5)
                if self._store.path.exists():
                    continue
            except Exception as error:  # noqa: BLE001 - the question must reach the person, whatever went wrong
                log.exception("question %d: supervision failed", self._id)
                notice = _("Supervision failed ({name}). `handraise logs` has the details.")
                questions.hand_to_person(self._store, self._id, notice.format(name=type(error).__name__))
            with _lock:  # a call that came just as we stopped has started no other watch
                if not _called_again.pop(self._id):
                    break
                _called_again[self._id] = False
        if (question := questions.find(self._store, self._id)) and question.outcome in ("answered", "done"):
            await runner.run_on(self._store, question, "answer")

    async def _attend(self) -> None:
        if not (question := self._awaited()):
            return
        self._has_choices = policy.offers_choices(questions.request_of(self._store, self._id))
        async with background.alongside(runner.run_on(self._store, question, "question")):
            await asyncio.sleep(0)  # the checks are queued before a review looks for them
            while question := self._awaited():
                plan = self._plan(question)
                if plan != "at once" and not question.for_person:
                    questions.hand_to_person(self._store, self._id, "")
                if plan == "person":
                    await asyncio.sleep(background.POLL_SECONDS)
                    continue
                try:
                    await background.run_while(functools.partial(self._holds, plan), self._stand_in(question, plan))
                finally:
                    rounds.leave(self._store, self._process, self._id)

    def _awaited(self) -> Question | None:
        """None also when another process has taken the question up."""
        question = questions.find(self._store, self._id)
        is_ours = self._store.value("SELECT process FROM questions WHERE id = ?", [self._id]) == self._process
        return question if question and is_ours and question.status is Status.WAITING else None

    def _plan(self, question: Question) -> Plan:
        """Follows the settings and the person from moment to moment."""
        settings, mode = file.current().supervisor, policy.of(question.project).mode
        is_taken = question.notice or question.touched_at or drafts.load(self._store, self._id) != Reply()
        if is_taken or self._has_choices:
            return "person"
        if not settings.has_reviewer:
            return "away" if settings.away_text.strip() else "person"
        if mode == "manual":
            return "person"
        return "countdown" if mode == "semi" or question.for_person else "at once"  # what is on show is not snatched

    def _holds(self, plan: Plan) -> bool:
        if not ((question := self._awaited()) and self._plan(question) == plan):
            return False
        # An answer is coming, so soft timeouts must not add up to the advice to end the turn.
        if self._store.value("SELECT timeouts FROM questions WHERE id = ?", [self._id]):
            with self._store.write(sync=False):
                self._store.update("questions", self._id, timeouts=0)
        return True

    async def _stand_in(self, question: Question, plan: Plan) -> None:
        try:
            notice = policy.fault() or rounds.limit_reached(self._store, question) or await self._answer(question, plan)
        except StoreError:
            raise
        except HandraiseError as error:
            notice = str(error)
        if notice:
            log.info("question %d: left to the person", self._id)
            questions.hand_to_person(self._store, self._id, notice)

    async def _answer(self, question: Question, plan: Plan) -> str:
        """Returns why it is left to the person after all, or ""."""
        settings = file.current().supervisor
        if plan in ("away", "countdown"):
            seconds = settings.away_after if plan == "away" else settings.countdown
            rounds.enter(self._store, self._process, self._id, plan, seconds)
            await asyncio.sleep(seconds)
        message = questions.request_of(self._store, self._id).message
        if plan == "away":
            text = file.current().supervisor.away_text
            return self._send(question, plan, "away", text, text, (rounds.mark(message, ""),) * 2)
        rounds.enter(self._store, self._process, self._id, "reviewing")
        reviewed = await review.review(self._store, question)
        if (verdict := reviewed.verdict).kind == "needs_human":
            return review.left_to_person(verdict)
        marks = rounds.mark(message, reviewed.evidence), rounds.mark(verdict.instruction, reviewed.evidence)
        return self._send(question, plan, verdict.kind, verdict.instruction, verdict.for_agent(), marks)

    def _send(self, question: Question, plan: Plan, kind: str, gist: str, text: str, marks: tuple[str, str]) -> str:
        # One transaction, so the person's first key is either seen here or comes after the answer.
        with self._store.write():
            if not self._holds(plan):
                return ""
            if rounds.repeats(self._store, question, *marks):
                return _("The rounds repeat themselves and nothing changes, so this one is yours.")
            answers.answer(self._store, self._id, Reply(text), "away" if plan == "away" else "reviewer")
            rounds.record(self._store, self._id, kind, gist, marks)
        log.info("question %d: answered automatically (%s)", self._id, kind)
        return ""
