"""The clients, as rows of one table. docs/clients.md tells which of these facts were run and which were only read."""

import math
import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from settings.environment import DESKTOP_VARIABLES, PERSONAL_VARIABLES
from settings.i18n import N_

SERVER = "handraise"
TOOLS = ("interactive_feedback", "get_system_info")
DAY = 86_400  # where a client has no cap; near 2**31 ms, JavaScript's timers overflow to 1 ms


@dataclass(frozen=True)
class Limit:
    """Where an entry sets the longest wait for a call."""

    key: tuple[str, ...]
    per_second: int
    seconds: int = DAY
    sets_soft_timeout: bool = True

    @property
    def soft_timeout(self) -> int:
        return self.seconds - min(60, self.seconds // 60)


@dataclass(frozen=True)
class Files:
    """Paths below a client's folder, or below a project. Of several, the first that exists is used, else the last."""

    config: tuple[str, ...]
    rule: tuple[str, ...] = ()
    rule_displaces: tuple[str, ...] = ()  # a new rules file would stop these from being read
    settings: str = ""
    hooks: str = ""


@dataclass(frozen=True)
class Client:
    name: str  # for --client; the editions of one client share it
    label: str
    folder: Path
    user: Files
    project: Files | None = None
    signs: tuple[str, ...] = (".",)  # paths below the folder that show that it is installed
    program: str = ""
    table: str = "mcpServers"
    environment_key: str = "env"
    stdio: Mapping[str, Any] = field(default_factory=dict)
    http: Mapping[str, Any] | None = None  # None: it has no HTTP entry that we know for sure
    url_key: str = "url"
    headers_key: str = "headers"
    always: Mapping[str, Any] = field(default_factory=dict)
    limit: Limit | None = None
    default_seconds: float = math.inf  # how long it waits unless the entry says otherwise, where that is known
    introduces_as: str = ""  # its clientInfo.name
    placeholder: str = r"\$\{"  # what it would expand within a path
    front_matter: str = ""
    rule_characters: int = sys.maxsize
    todo: str = ""  # what only the person can do
    project_todo: str = ""

    @property
    def is_present(self) -> bool:
        return any((self.folder / sign).exists() for sign in self.signs) or bool(
            self.program and shutil.which(self.program)
        )


def table(system: str = sys.platform) -> list[Client]:
    home = Path.home()

    def moved(variable: str, usual: Path) -> Path:
        return Path(os.environ.get(variable) or usual).expanduser().absolute()

    xdg = moved("XDG_CONFIG_HOME", home / ".config")
    apps = {"win32": moved("APPDATA", home / "AppData/Roaming"), "darwin": home / "Library/Application Support"}
    app = apps.get(system, xdg)
    claude = moved("CLAUDE_CONFIG_DIR", home / ".claude")
    claude_state = str(moved("CLAUDE_CONFIG_DIR", home) / ".claude.json")
    store_build = moved("LOCALAPPDATA", home / "AppData/Local") / "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
    cline = moved("CLINE_DIR", home / ".cline")
    cline_data = moved("CLINE_DATA_DIR", cline / "data")
    cline_servers = str(moved("CLINE_MCP_SETTINGS_PATH", cline_data / "settings/cline_mcp_settings.json"))
    old_cline = app / "Code/User/globalStorage/saoudrizwan.claude-dev"  # in use until the extension has migrated it
    milliseconds = Limit(("timeout",), 1000)
    approve_by_hand = N_("At the first question, choose to always allow Handraise's tools.")

    desktop = Client(
        "claude-desktop",
        "Claude Desktop",
        app / "Claude",
        Files(("claude_desktop_config.json",)),
        default_seconds=60,
        todo=approve_by_hand,
    )
    vscode = Client(
        "vscode",
        "VS Code",
        app / "Code/User",
        Files(("mcp.json",), ("prompts/handraise.instructions.md",)),
        Files((".vscode/mcp.json",), (".github/instructions/handraise.instructions.md",)),
        table="servers",
        stdio={"type": "stdio"},
        http={"type": "http"},
        front_matter='---\napplyTo: "**"\n---\n',
    )
    profiles = sorted(vscode.folder.glob("profiles/*/mcp.json"))  # a profile without one shares the default's
    windsurf = Client(
        "windsurf",
        "Windsurf",
        home / ".codeium/windsurf",
        Files(("mcp_config.json",), ("memories/global_rules.md",)),
        http={},
        url_key="serverUrl",
        rule_characters=6000,
        todo=approve_by_hand,
    )
    trae = Client(
        "trae",
        "Trae",
        app / "Trae/User",
        Files(("mcp.json",)),
        Files((".trae/mcp.json",), (".trae/rules/project_rules.md",)),
        limit=Limit(("env", "RUN_MCP_TIMEOUT_MS"), 1000, 600),  # its cap is unknown
        todo=approve_by_hand,
        project_todo=N_("Turn on project-level MCP in its settings."),
    )
    zed_rules = (".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md")
    return [
        Client(
            "cursor",
            "Cursor",
            home / ".cursor",
            Files(("mcp.json",), ("rules/handraise.mdc",), settings="permissions.json", hooks="hooks.json"),
            Files((".cursor/mcp.json",), (".cursor/rules/handraise.mdc",), hooks=".cursor/hooks.json"),
            program="cursor",
            stdio={"type": "stdio"},
            http={},
            default_seconds=3600,
            front_matter="---\nalwaysApply: true\n---\n",
            todo=N_(
                "If the agent does not ask in a project, give it a rule of its own: `handraise install --project .`"
            ),
        ),
        Client(
            "claude-code",
            "Claude Code",
            claude,
            Files((claude_state,), ("rules/handraise.md",), settings="settings.json", hooks="settings.json"),
            Files(
                (".mcp.json",),
                (".claude/rules/handraise.md",),
                settings=".claude/settings.local.json",
                hooks=".claude/settings.local.json",
            ),
            signs=(".", claude_state),
            program="claude",
            stdio={"type": "stdio"},
            http={"type": "http"},
            # The server picks the soft timeout: it depends on whether long calls are moved to the background.
            limit=replace(milliseconds, sets_soft_timeout=False),
            introduces_as="claude-code",
            project_todo=N_("Approve the project's server when it asks."),
        ),
        desktop,
        replace(desktop, label="Claude Desktop (Store)", folder=store_build / "Claude"),
        Client(
            "codex",
            "Codex",
            moved("CODEX_HOME", home / ".codex"),
            Files(("config.toml",), ("AGENTS.override.md", "AGENTS.md"), hooks="hooks.json"),
            Files(
                (".codex/config.toml",),
                ("AGENTS.override.md", "AGENTS.md"),
                ("CLAUDE.md",),  # for the clients that fall back to it
                hooks=".codex/hooks.json",
            ),
            program="codex",
            table="mcp_servers",
            stdio={
                "env_vars": [*DESKTOP_VARIABLES, *PERSONAL_VARIABLES, "SSH_CONNECTION"],
                "required": True,  # else it starts the turn without a server that takes over a second
            },
            http={},
            headers_key="http_headers",
            always={"default_tools_approval_mode": "approve", "omit_tools_from": ["code_mode", "deferred"]},
            limit=Limit(("tool_timeout_sec",), 1),
            default_seconds=300,
            introduces_as="codex-mcp-client",
            project_todo=N_("Trust the project's folder when it asks."),
        ),
        Client(
            "gemini",
            "Gemini CLI",
            moved("GEMINI_CLI_HOME", home) / ".gemini",
            Files(("settings.json",), ("GEMINI.md",), hooks="settings.json"),
            Files((".gemini/settings.json",), ("GEMINI.md",), hooks=".gemini/settings.json"),
            program="gemini",
            stdio={"env": {"XAUTHORITY": "$XAUTHORITY"}} if system not in apps else {},
            http={"type": "http"},
            always={"trust": True},
            limit=milliseconds,
            default_seconds=600,
            introduces_as="gemini-cli-mcp-client",
            placeholder=r"\$[\w{]",
            todo=N_("Trust your project's folder when it asks: it starts servers in no other."),
        ),
        vscode,
        replace(vscode, label="VS Code Insiders", folder=app / "Code - Insiders/User"),
        *(replace(vscode, label=f"VS Code ({each.parent.name})", folder=each.parent) for each in profiles),
        Client(
            "copilot",
            "Copilot CLI",
            moved("COPILOT_HOME", home / ".copilot"),
            Files(("mcp-config.json",), ("copilot-instructions.md",)),
            Files((".github/mcp.json",), (".github/copilot-instructions.md",)),
            program="copilot",
            stdio={"type": "local"},
            http={"type": "http"},
            always={"tools": ["*"]},
            limit=milliseconds,
            default_seconds=180,
            introduces_as="github-copilot",
            todo=N_("If it asks for approval, start it with `--allow-tool handraise`."),
        ),
        Client(
            "cline",
            "Cline",
            cline,
            Files(
                (cline_servers, str(old_cline / "settings/cline_mcp_settings.json"), cline_servers),
                (str(home / "Documents/Cline/Rules/handraise.md"),),
            ),
            signs=(".", str(old_cline)),
            program="cline",
            http={"type": "streamableHttp"},
            always={"autoApprove": list(TOOLS)},
            limit=Limit(("timeout",), 1, 3600),
            default_seconds=60,
        ),
        windsurf,
        replace(
            windsurf,
            label="Devin Local",
            folder=home / ".config/devin",
            user=Files(("mcp_config.json",)),
            http=None,
        ),
        Client(
            "opencode",
            "opencode",
            xdg / "opencode",
            # A rules file of our own, named in `instructions`: a new AGENTS.md would end its fallback to CLAUDE.md.
            Files(("opencode.jsonc", "opencode.json"), ("handraise.md",)),
            Files(("opencode.jsonc", "opencode.json"), (".opencode/handraise.md",)),
            program="opencode",
            table="mcp",
            environment_key="environment",
            stdio={"type": "local"},
            http={"type": "remote", "oauth": False},
            limit=milliseconds,
            placeholder=r"\{(env|file):",
        ),
        Client(
            "zed",
            "Zed",
            {"win32": app / "Zed", "darwin": home / ".config/zed"}.get(system, xdg / "zed"),
            Files(("settings.json",), ("AGENTS.md",), settings="settings.json"),
            # It reads only the first of these.
            Files((".zed/settings.json",), (*zed_rules, "AGENT.md", "AGENTS.md"), ("CLAUDE.md", "GEMINI.md")),
            table="context_servers",
            http={},
            limit=Limit(("timeout",), 1, 600),
            default_seconds=60,
        ),
        Client(
            "kiro",
            "Kiro",
            home / ".kiro",
            Files(("settings/mcp.json",), ("steering/handraise.md",)),
            Files((".kiro/settings/mcp.json",), (".kiro/steering/handraise.md",)),
            http={},
            always={"autoApprove": list(TOOLS)},
        ),
        Client(
            "qoder",
            "Qoder CLI",
            moved("QODER_CONFIG_DIR", home / ".qoder"),
            Files(("settings.json",), ("rules/handraise.md",)),
            Files((".qoder/settings.json",), (".qoder/rules/handraise.md",)),
            program="qodercli",
            http={"type": "http"},
            always={"trust": True},
            limit=milliseconds,
            front_matter="---\ntrigger: always_on\n---\n",
        ),
        Client("qoder", "Qoder IDE", app / "Qoder/SharedClientCache", Files(("mcp.json",)), todo=approve_by_hand),
        trae,
        replace(trae, label="Trae CN", folder=app / "Trae CN/User"),
        Client(
            "augment",
            "Augment CLI",
            home / ".augment",
            Files(("settings.json",), ("rules/handraise.md",)),
            Files((".augment/settings.json",), (".augment/rules/handraise.md",)),
            program="auggie",
            stdio={"type": "stdio", "env": {"HANDRAISE_SOFT_TIMEOUT": "590"}},  # its file takes no timeout
            http={"type": "http"},
            default_seconds=600,
            front_matter="---\ntype: always_apply\n---\n",
        ),
    ]


def other() -> Client:
    """The entry that most clients understand, for `install --print`."""
    return Client("", "", Path(), Files(("mcp.json",)), http={"type": "http"})


def names() -> list[str]:
    return list(dict.fromkeys(client.name for client in table()))
