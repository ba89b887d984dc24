"""The files that bring a client's own dialogs and turns into the inbox."""

import json
from collections.abc import Sequence

from clients.table import BY_NAME
from install import hook_entries
from install.editing.parts import OwnFile, Part
from install.targets import Target
from settings.environment import home_options
from settings.product import ASSETS

WOKEN = ("claude-code", "codex", "opencode")  # whatever their flags, so their rule need not have them call to wait
_BLANK = "const COMMAND = [];"


def parts(target: Target, command: Sequence[str] = (), home: str = "") -> list[Part]:
    name = target.client.name
    if not target.files.plugin:
        return []
    script = (ASSETS / "plugins" / f"{name}.js").read_text("utf-8")
    filled = script.replace(_BLANK, f"const COMMAND = {json.dumps(relay_command(name, command, home))};")
    found: list[Part] = [OwnFile(path := target.path(target.files.plugin), filled)]
    if name == "claude-code":
        manifest = {"name": "handraise", "version": "1.0.0", "description": "Answer this session from Handraise."}
        modules = {"description": "Written by handraise install.", "modules": [f"./{path.name}"]}
        found.append(OwnFile(path.with_name("hooks.json"), json.dumps(modules) + "\n"))
        found.append(OwnFile(path.parent.with_name(".claude-plugin") / "plugin.json", json.dumps(manifest) + "\n"))
    return found


def report_hooks(target: Target, command: Sequence[str] = ("",), home: str = "") -> list[Part]:
    name, path = target.client.name, target.files.reports or target.files.hooks
    is_reported = BY_NAME[name].reports and path and not target.project
    return hook_entries.report_parts(name, target.path(path), command, home) if is_reported else []


def relay_command(name: str, command: Sequence[str], home: str) -> list[str]:
    return [*command, "relay", name, *home_options(home)]


def codex_socket(target: Target) -> str:
    """Where Codex's daemon listens; empty for any other target."""
    is_codex = target.client.name == "codex" and not target.project
    return str(target.path("app-server-control/app-server-control.sock")) if is_codex else ""
