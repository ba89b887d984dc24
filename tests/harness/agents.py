"""Real coding agents from npm, offline, with a model that the test plays.

Their model and privacy settings come from flags, variables and the project. The home holds what `install` wrote.
"""

import contextlib
import json
import os
import platform
import queue
import signal
import subprocess
import time

from tests.harness import npm, offline
from tests.harness.model import Model

_URL = f"http://127.0.0.1:{offline.PORT}"
_TASK = "Tidy up the shop."
_CHIP = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())


CODEX_SETTINGS = {
    "model_provider": '"scripted"',
    "model_providers.scripted": f'{{name = "scripted", base_url = "{_URL}/v1", wire_api = "responses"}}',
    "check_for_update_on_startup": "false",
    "analytics.enabled": "false",
    **{f"features.{name}": "false" for name in ("apps", "plugins", "shell_snapshot")},
}


def _codex(project):
    settings = CODEX_SETTINGS | {"features.daemon_auto_start": "false"}
    program = npm.install("@openai/codex@0.177.4") / ".bin/codex"
    # This model calls tools from scripts unless the entry says otherwise. The last flag stands for the person's /hooks.
    flags = ["--model", "gpt-6.2-sol", "--strict-config", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    return [program, "exec", *flags, *(f"--config={key}={value}" for key, value in settings.items()), _TASK], {}


def _gemini(project):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (project / ".gemini").mkdir(exist_ok=True)
    (project / ".gemini/settings.json").write_text(json.dumps(settings))
    return [npm.install("@google/gemini-cli@0.72.0") / ".bin/gemini", "-m", "gemini-3-pro-preview", "-p", _TASK], {
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_API_KEY": "none",
        "GOOGLE_GEMINI_BASE_URL": _URL,
    }


def _opencode(project):
    model = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{_URL}/v1"}, "models": {"one": model}}
    settings = {"provider": {"scripted": provider}, "model": "scripted/one", "share": "disabled"}
    program = npm.install("opencode-ai@1.19.5") / f"opencode-linux-{_CHIP}/bin/opencode"
    return [program, "run", "--pure", "--title", "test", _TASK], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")},
    }


def _claude_code(project):
    program = npm.install("@anthropic-ai/claude-code@2.1.358") / f"@anthropic-ai/claude-code-linux-{_CHIP}/claude"
    variables = {
        "ANTHROPIC_BASE_URL": _URL,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return [program, "--permission-mode", "default", "-p", _TASK], variables


def _copilot(project):
    program = npm.install("@github/copilot@1.0.102") / f"@github/copilot-linux-{_CHIP}/copilot"
    variables = {
        "COPILOT_PROVIDER_BASE_URL": f"{_URL}/v1",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_OFFLINE": "true",
    }
    return [program, "-p", _TASK], variables


LAUNCHERS = {
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "claude-code": _claude_code,
    "copilot": _copilot,
}


class Agent:
    """One headless turn of a client. `first` is a shell command to run before it, in the same namespace."""

    def __init__(self, name, home, project, scratch, first="true", **variables):
        scratch.mkdir()
        command, own = LAUNCHERS[name](project)
        path = f"{npm.node_folder()}:/usr/bin:/bin"
        environment = {"HOME": str(home), "PATH": path, "TMPDIR": str(scratch), "LANG": "C.UTF-8"} | own | variables
        self._output = scratch / "output"
        with self._output.open("wb") as output:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            command = ["sh", "-c", f'{first} && exec "$@"', "sh", *command]
            self._process, listener = offline.start(command, cwd=project, env=environment, **pipes)
        self._model = Model(listener)

    def prompt(self):
        """The next request to the model."""
        prompt = self.next_prompt()
        assert prompt, f"the client ended its turn:\n{self._output.read_text()[-3000:]}"
        return prompt

    def ends(self):
        """Whether the turn ends well, with no further request."""
        return self.next_prompt() is None and self._process.returncode == 0

    def next_prompt(self):
        deadline = time.monotonic() + 60
        while self._process.poll() is None:
            assert time.monotonic() < deadline, f"the client is stuck:\n{self._output.read_text()[-3000:]}"
            with contextlib.suppress(queue.Empty):
                return self._model.prompts.get(timeout=0.05)
        return None

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._model.close()
