import os
import sys

import pytest


@pytest.fixture(autouse=True)
def no_real_clients(home, monkeypatch):
    """Neither the programs nor the folders of this machine's clients are found."""
    for name in list(os.environ):
        if name.startswith(("COPILOT_", "CLINE_", "QODER_", "OPENCODE_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("clients.facts.shutil", type("NoPrograms", (), {"which": staticmethod(lambda name: None)}))


@pytest.fixture(autouse=True)
def no_display(home, request, monkeypatch):
    """Outside Linux there is always a display, except in an SSH login."""
    if sys.platform != "linux" and "unseen" not in request.fixturenames:
        monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 1 127.0.0.1 22")


@pytest.fixture
def run():
    """Runs a command in this process, and returns its exit status and all that it printed."""
    from click.testing import CliRunner

    from cli.main import build
    from settings.errors import HandraiseError

    def run(*arguments, status=0, typed=None):
        result = CliRunner().invoke(build(), list(map(str, arguments)), input=typed)
        if not isinstance(result.exception, HandraiseError | SystemExit | None):
            raise result.exception
        output = result.output + (str(result.exception) if isinstance(result.exception, HandraiseError) else "")
        assert result.exit_code == status, output
        return output

    return run
