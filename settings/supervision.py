"""The settings of the reviewer and the checks."""

from dataclasses import dataclass
from typing import Literal

from settings.fields import setting
from settings.i18n import N_

Mode = Literal["manual", "semi", "auto"]
Occasion = Literal["question", "answer", "button"]
Preset = Literal["", "claude-code", "codex", "gemini", "qodercli"]


@dataclass(frozen=True)
class Supervisor:
    mode: Mode = setting("manual", N_("Who answers"))
    countdown: int = setting(60, N_("Seconds of countdown before the reviewer answers"), between=(1, 86_400))
    preset: Preset = setting("", N_("Reviewer: an installed agent, run read-only"))
    arguments: tuple[str, ...] = setting((), N_("More arguments for that agent"))
    command: tuple[str, ...] = setting((), N_("Or a command: the prompt on its input, the verdict on its output"))
    endpoint: str = setting("", N_("Or the base URL of an OpenAI-compatible endpoint"))
    model: str = setting("", N_("The reviewer's model"))
    key_variable: str = setting("", N_("Name of the environment variable that holds the reviewer's key"))
    timeout: int = setting(180, N_("Seconds that the reviewer may take"), between=(1, 3_600))
    budget: int = setting(60_000, N_("Most characters in the reviewer's prompt"), between=(8_000, 2_000_000))
    max_rounds: int = setting(20, N_("Most automatic answers in a row"), between=(1, 10_000))
    max_minutes: int = setting(480, N_("Most minutes of automatic answers in a row"), between=(1, 43_200))
    away_text: str = setting("", N_("Away text, sent when no reviewer is set"))
    away_after: int = setting(600, N_("Seconds before the away text is sent"), between=(1, 86_400))

    @property
    def has_reviewer(self) -> bool:
        return bool(self.preset or self.command or self.endpoint)


@dataclass(frozen=True)
class Check:
    name: str
    command: tuple[str, ...]
    when: Occasion = setting("question", N_("When it runs"))
    timeout: int = setting(600, N_("Seconds that it may take"), between=(1, 86_400))


@dataclass(frozen=True)
class Project:
    """What one folder sets for itself and the folders below it."""

    mode: Literal["", "manual", "semi", "auto"] = setting("", N_("Who answers; empty for the general setting"))
    checks: tuple[Check, ...] = setting((), N_("Checks"))
