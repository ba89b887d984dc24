"""Command lines that make an installed agent a reviewer: one reply, with no tool that writes and no MCP server."""

from pathlib import Path

from settings import paths
from settings.atomic_write import write_atomically
from settings.supervision import Preset, Supervisor

_NO_TOOLS = ("--print", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--output-format", "text")
_CODEX_FEATURES_OFF = (
    "shell_tool",
    "view_image",
    "apps",
    "plugins",
    "hooks",
    "multi_agent",
    "goals",
    "image_generation",
)
_COMMANDS = {
    "claude-code": ("claude", *_NO_TOOLS, "--safe-mode"),
    # The user's config goes because its MCP servers run outside the sandbox. Unlike --disable, --config takes
    # the name of a feature that this version does not have.
    "codex": (
        *("codex", "exec", "--sandbox", "read-only", "--ignore-user-config", "--ignore-rules", "--ephemeral"),
        *("--skip-git-repo-check", "--color", "never", "--config=web_search=disabled"),
        *(f"--config=features.{name}=false" for name in _CODEX_FEATURES_OFF),
    ),
    # Not its plan mode: without a terminal the model may leave that by itself, and then needs no approval at all.
    "gemini": (
        *("gemini", "--approval-mode", "default", "--policy", str(Path(__file__).with_name("gemini-policy.toml"))),
        *("--allowed-mcp-server-names", "none", "--extensions", "none", "--output-format", "text"),
    ),
    "qodercli": ("qodercli", *_NO_TOOLS, "--permission-mode", "dont_ask"),
}


def folder(preset: Preset) -> Path:
    """The folder that a reviewer runs in.

    Never the project, whose hooks and configuration an agent would load, and which the agent under review writes.
    """
    place = paths.data_dir("reviewer", preset or "command")
    if preset == "gemini":  # it has no flag for this, and a hook may send the reviewer back to call Handraise
        write_atomically(place / ".gemini/settings.json", b'{"hooksConfig": {"enabled": false}}')
    return place


def variables(preset: Preset) -> dict[str, str]:
    """The variables that a preset needs. Gemini reads a folder's settings only if it trusts the folder."""
    return {"GEMINI_CLI_TRUST_WORKSPACE": "true"} if preset == "gemini" else {}


def command(settings: Supervisor) -> list[str]:
    return [*_COMMANDS[settings.preset], *(["--model", settings.model] if settings.model else []), *settings.arguments]
