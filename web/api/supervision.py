"""Supervision: the mode, the countdown, the reviewer and the person's own checks. No request carries a command."""

from pydantic import BaseModel

from inbox import history, questions
from inbox.models import Refused
from inbox.store import Store
from settings.i18n import _
from settings.supervision import Mode
from supervisor import panel, rounds
from supervisor.panel import Panel
from web.operation import Id, Operations

api = Operations()


class InProject(BaseModel, extra="forbid"):
    project: str

    def known(self, store: Store) -> str:
        """So that a request cannot write any path into the settings."""
        if self.project not in history.known_projects(store):
            raise Refused(_("No agent has asked from this project."))
        return self.project


class ModeChoice(InProject):
    mode: Mode


class SignOfLife(BaseModel, extra="forbid"):
    question: Id | None = None


class Suggestion(BaseModel):
    text: str


@api.at("GET", "/api/supervision")
def read_supervision(store: Store, project: str, question: Id | None = None) -> Panel:
    """The project's mode, checks and unread decisions, and the countdown of one of its questions."""
    return panel.read(store, project, None if question is None else questions.get(store, question))


@api.at("PUT", "/api/supervision/mode")
def switch_mode(store: Store, body: ModeChoice) -> None:
    """Choose who answers in a project."""
    panel.switch_mode(store, body.known(store), body.mode)


@api.at("POST", "/api/supervision/presence")
def stop_countdowns(store: Store, body: SignOfLife) -> None:
    """The person is there: stop every countdown, and keep the question on show for them."""
    rounds.stop_countdowns(store, body.question)


@api.at("POST", "/api/supervision/seen")
def acknowledge_decisions(store: Store, body: InProject) -> None:
    """The person has seen what was decided in their absence."""
    rounds.acknowledge(store, body.project)


@api.at("POST", "/api/supervision/checks/{position}/start")
def start_check(store: Store, position: Id, body: InProject) -> None:
    """Run one of the checks that the settings hold for the project, by its position."""
    panel.start_check(store, body.known(store), position)


@api.at("POST", "/api/supervision/checks/{position}/stop")
def stop_check(store: Store, position: Id, body: InProject) -> None:
    """Stop it, whichever process runs it."""
    panel.stop_check(store, body.project, position)


@api.at("POST", "/api/questions/{question_id}/suggestion")
async def ask_reviewer(store: Store, question_id: Id) -> Suggestion:
    """Wait for the reviewer's suggested reply. It is not sent."""
    from supervisor.reviewer import review

    return Suggestion(text=await review.suggest(store, question_id))
