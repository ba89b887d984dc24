"""What an agent asks, what a person replies, and where a question stands."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Literal, Self

from clients.facts import Client
from content.picture import Picture
from settings.errors import HandraiseError

MAX_TEXT_BYTES = 2_000_000
MAX_OPTIONS = 200
MAX_OPTION_LENGTH = 10_000
MAX_PROMPTS = 50
MAX_FILES = 500
MAX_IMAGES = 20

Outcome = Literal["answered", "done", "dismissed"]
Author = Literal["window", "page", "terminal", "reviewer", "away", "api"]
PERSON: tuple[Author, ...] = ("window", "page", "terminal")  # any other author is a machine
Target = int | str  # a question's id, or the project that a note is written for


class Refused(HandraiseError):
    """The request breaks a rule or a limit. Nothing was changed."""


@dataclass(frozen=True)
class Option:
    label: str
    description: str = ""
    recommended: bool = False


@dataclass(frozen=True)
class Prompt:
    """One entry of the `questions` argument."""

    question: str
    options: tuple[Option, ...] = ()
    multiple: bool = False


@dataclass(frozen=True)
class Request:
    message: str
    options: tuple[str, ...] = ()
    prompts: tuple[Prompt, ...] = ()
    files: tuple[str, ...] = ()
    original_task: str = ""
    intention: str = ""
    task_complete: bool | None = None

    def details(self) -> str:
        """Everything but the message, as JSON."""
        return json.dumps({name: value for name, value in asdict(self).items() if name != "message"})

    @classmethod
    def load(cls, message: str, details: str) -> Self:
        data = json.loads(details)
        prompts = tuple(
            Prompt(
                prompt["question"],
                tuple(Option(each["label"], each["description"], each["recommended"]) for each in prompt["options"]),
                prompt["multiple"],
            )
            for prompt in data["prompts"]
        )
        report = data["original_task"], data["intention"], data["task_complete"]
        return cls(message, tuple(data["options"]), prompts, tuple(data["files"]), *report)


@dataclass(frozen=True)
class Choice:
    """The reply to one Prompt."""

    ticked: tuple[int, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Comment:
    quote: str
    text: str = ""
    place: str = ""  # path:line, for a quote from a file


@dataclass(frozen=True)
class Reply:
    """A draft, an answer or a note."""

    text: str = ""
    ticked: tuple[int, ...] = ()
    choices: tuple[Choice, ...] = ()
    comments: tuple[Comment, ...] = ()
    images: tuple[Picture, ...] = ()
    appended: tuple[str, ...] = ()  # the lines of the toggles that are on

    @property
    def is_empty(self) -> bool:
        """Whether it says nothing. Toggles alone say nothing."""
        chosen = any(choice.ticked or choice.text.strip() for choice in self.choices)
        return not (self.text.strip() or self.ticked or chosen or self.comments or self.images)

    def sealed(self) -> Self:
        return replace(self, images=tuple(picture.sealed() for picture in self.images))

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, stored: str) -> Self:
        data = json.loads(stored)
        return cls(
            data["text"],
            tuple(data["ticked"]),
            tuple(Choice(tuple(each["ticked"]), each["text"]) for each in data["choices"]),
            tuple(Comment(each["quote"], each["text"], each["place"]) for each in data["comments"]),
            tuple(
                Picture(each["name"], tuple(each["files"]), tuple(each["pins"]), each["original"], each["marks"])
                for each in data["images"]
            ),
            tuple(data["appended"]),
        )


class Status(StrEnum):
    WAITING = "waiting"  # unanswered, and an agent listens
    UNAWAITED = "unawaited"  # unanswered, and nobody listens
    HANDING_OVER = "handing_over"  # answered; the agent that listens has not got all of it yet
    UNCOLLECTED = "uncollected"  # answered, and nobody listens
    QUEUED = "queued"  # answered late, and queued as a note
    DELIVERED = "delivered"  # handed to the client
    CLOSED = "closed"  # ended with nothing to hand over

    @property
    def is_open(self) -> bool:
        return self in (Status.WAITING, Status.UNAWAITED)

    @property
    def is_finished(self) -> bool:
        return self in (Status.DELIVERED, Status.CLOSED)


@dataclass(frozen=True)
class Question:
    """Where a question stands. Its words are in its Request."""

    id: int
    status: Status
    title: str
    project: str
    branch: str
    client: str
    agent: str
    remote: bool
    asked_at: float
    for_person: bool
    notice: str  # why it came to the person, when a reviewer had it
    times_asked: int
    repeat_of: int | None
    perhaps_abandoned: bool
    seen: bool
    touched_at: float | None
    outcome: Outcome | None
    answered_by: str | None
    by_person: bool
    answered_at: float | None
    delivered_at: float | None

    @property
    def is_local(self) -> bool:
        """Whether its agent is surely on this machine. Only then is any file read or any check run for it."""
        return not self.remote

    @property
    def is_automatic(self) -> bool:
        return self.outcome is not None and not self.by_person


@dataclass(frozen=True)
class Caller:
    """Who makes a call."""

    client: Client
    project: str
    conversation: str = ""  # where the client or the transport tells chats apart
    remote: bool = False


@dataclass(frozen=True)
class Agent:
    id: str
    project: str
    client: str
    number: int
    label: str  # the client, with the number when it is not the only one of its kind in the project


@dataclass(frozen=True)
class Note:
    id: int
    project: str
    reply: Reply
    by: str
    by_person: bool
    ends_turn: bool
    written_at: float
    confirmed_at: float
    quote: str  # the question that a late answer was written for
    answers: int | None
    recipient: str | None  # the agent that gets it; None for the project's next agent
    state: Literal["queued", "sending", "sent"]
    carrier: int | None  # the question whose call took it
    sent_at: float | None
    held: bool = False  # it stays until the person confirms who gets it


@dataclass(frozen=True)
class Exchange:
    question: Question
    request: Request
    reply: Reply | None
    draft: Reply  # written and never sent
    notes: list[Note]  # handed over with this question's call

    @property
    def words(self) -> str:
        """All the text that a search looks at."""
        request = self.request
        texts = [request.message, request.original_task, request.intention, *request.options, *request.files]
        for prompt in request.prompts:
            texts += [prompt.question, *(option.label for option in prompt.options)]
        for reply in (self.reply or Reply(), self.draft, *(note.reply for note in self.notes)):
            texts += [reply.text, *(choice.text for choice in reply.choices), *(each.text for each in reply.comments)]
            texts += [pin for picture in reply.images for pin in picture.pins]
        return "\n".join(filter(None, texts)).encode(errors="replace").decode()


@dataclass(frozen=True)
class Scope:
    """Which exchanges are meant. Dates are local, and both ends are included."""

    projects: tuple[str, ...] | None = None
    first_day: date | None = None
    last_day: date | None = None
    before: int | None = None  # a question's id, for paging
