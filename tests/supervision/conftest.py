import pytest

from tests.supervision.rig import PlayedReviewer
from tests.window.conftest import stage  # noqa: F401


@pytest.fixture
def reviewer(home):
    """Set as `supervisor.command`."""
    with PlayedReviewer() as played:
        yield played
