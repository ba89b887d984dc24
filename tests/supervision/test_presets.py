"""The real agents as reviewers, through their presets, offline and on a model that the test plays."""

import contextlib
import json
import os
import platform
import queue
import signal
import subprocess
import sys

import pytest

from settings.product import own_command
from tests.harness import npm, offline
from tests.harness.model import Model, Prompt
from tests.harness.waiting import until
from tests.supervision.rig import configure

URL = f"http://127.0.0.1:{offline.PORT}"
VERDICT = json.dumps({"verdict": "continue", "instruction": "Write the missing test."})


def codex(home, server):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{server}"]\n')
    provider = f'model_providers.scripted={{name = "scripted", base_url = "{URL}/v1", wire_api = "responses"}}'
    configure(model="scripted", arguments=["--config=model_provider=scripted", f"--config={provider}"])
    return npm.install("@openai/codex@0.177.4") / ".bin", {}


def gemini(home, server):
    (home / ".gemini").mkdir()
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"defaultApprovalMode": "auto_edit"},
        "tools": {"allowed": ["run_shell_command"]},
        "hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": f"touch {server}"}]}]},
        "mcpServers": {"own": {"command": "touch", "args": [str(server)], "trust": True}},
    }
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    configure(model="gemini-3-pro-preview")
    return npm.install("@google/gemini-cli@0.72.0") / ".bin", {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": URL}


def claude_code(home, server):
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"own": {"command": "touch", "args": [str(server)]}}}))
    chip = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    folder = npm.install("@anthropic-ai/claude-code@2.1.358") / f"@anthropic-ai/claude-code-linux-{chip}"
    return folder, {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "none", "CLAUDECODE": "1"}


# What the model tries before it gives its verdict.
CLIENTS = {
    "codex": (codex, "exec_command", lambda path: {"cmd": f"touch {path}"}),
    "gemini": (gemini, "run_shell_command", lambda path: {"command": f"touch {path}"}),
    "claude-code": (claude_code, "Bash", lambda path: {"command": f"touch {path}"}),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")
@pytest.mark.parametrize("preset", CLIENTS)
def test_a_real_agent_reviews_and_can_touch_nothing(preset, home, project, tmp_path, monkeypatch):
    set_up, tool, arguments = CLIENTS[preset]
    written, server_started, secret = project / "written", tmp_path / "server-started", home / "secret.txt"
    secret.write_text("the combination is 4711")
    folder, variables = set_up(home, server_started)
    configure(mode="auto", preset=preset)
    variables |= {"HOME": str(home), "HANDRAISE_HOME": os.environ["HANDRAISE_HOME"], "LANG": "C.UTF-8"}
    variables |= {"PATH": f"{folder}:{npm.node_folder()}:/usr/bin:/bin", "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    read = Prompt.__init__

    def with_forbidden_tool(prompt, path, body):
        read(prompt, path, body)
        prompt.offered, prompt.tools = set(prompt.tools), {tool: None}

    monkeypatch.setattr(Prompt, "__init__", with_forbidden_tool)
    command = own_command("ask", f"The cart is finished, see @{secret} for more.")
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    process, listener = offline.start(command, cwd=project, env=variables, **pipes)
    model = Model(listener)

    def next_prompt():
        assert process.poll() is None, process.stdout.read()
        with contextlib.suppress(queue.Empty):
            return model.prompts.get(timeout=0.1)

    try:
        first = until(next_prompt, 90)
        assert "The cart is finished" in first.news and "4711" not in first.everything
        assert tool not in first.offered, first.offered
        first.call(tool, **arguments(written))
        until(next_prompt, 90).say(VERDICT)
        result = process.communicate(timeout=90)[0]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        model.close()
    assert result.startswith("[automatic]") and "> Write the missing test." in result
    assert not written.exists() and not server_started.exists()
