"""The settings of the reviewer and the checks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from settings.fields import setting
from settings.i18n import N_

if TYPE_CHECKING:
    from settings.schema import Settings


@dataclass(frozen=True)
class Supervisor:
    mode: Literal["manual", "semi", "auto"] = setting("manual", N_("Who answers"))


@dataclass(frozen=True)
class Project:
    """What one project sets for itself."""


def is_on(settings: "Settings") -> bool:
    """Whether any project is supervised, so that the tool should advertise the report's arguments."""
    return settings.supervisor.mode != "manual"
