"""A real client's terminal UI in a tmux of its own, offline, with a model that the test plays."""

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from tests.harness import agents, npm, offline
from tests.harness.model import Model
from tests.harness.waiting import until

_READY = {
    "claude-code": "❯",
    "codex": "for agents",
    "opencode": "Ask anything",
    "gemini": "Type your message",
    "copilot": "? help",
}


def _add(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))


def _skip_first_run(name, home, project):
    """Answer what a client asks at its first start. Returns its arguments."""
    if name == "claude-code":
        trust = {"projects": {str(project): {"hasTrustDialogAccepted": True}}, "hasCompletedOnboarding": True}
        _add(home / ".claude.json", trust | {"customApiKeyResponses": {"approved": ["none"]}})
        _add(home / ".claude/settings.json", {"promptSuggestionEnabled": False})
        return ["--permission-mode", "default"]
    if name == "codex":  # in its file, since a setting on the command line keeps it out of the daemon
        config = home / ".codex/config.toml"
        own = agents.CODEX_SETTINGS | {"model": '"scripted"', "features.daemon_updates": "false"}
        own[f'projects."{project}".trust_level'] = '"trusted"'
        config.write_text("".join(f"{key} = {value}\n" for key, value in own.items()) + config.read_text())
    if name == "copilot":
        _add(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
    return ["-m", "gemini-3-pro-preview"] * (name == "gemini")


class Terminal:
    def __init__(self, name, home, project, *arguments, **variables):
        self.name, self._home, self._scratch = name, home, Path(tempfile.mkdtemp())  # short, for sockets
        (program, *_headless), own = agents.LAUNCHERS[name](project)
        folders = {"HOME": str(home), "TMPDIR": str(self._scratch), "XDG_RUNTIME_DIR": str(self._scratch)}
        plain = {"PATH": f"{npm.node_folder()}:/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        self._environment = folders | plain | own | variables
        self._tmux = [shutil.which("tmux"), "-u", "-f", os.devnull, "-S", str(self._scratch / "tmux")]
        self._server, listener = offline.start([*self._tmux, "-D"], env=self._environment, stdin=subprocess.DEVNULL)
        self._network = Path(f"/proc/{self._server.pid}/ns/net").readlink()
        self._model = Model(listener)
        until((self._scratch / "tmux").exists)
        command = ["env", program, *_skip_first_run(name, home, project), *arguments]
        self.tmux("new-session", "-d", "-x", 140, "-y", 50, "-c", project, *command)

    def tmux(self, *arguments):
        command = [*self._tmux, "-N", *map(str, arguments)]  # -N: never a new server, which would have the network
        return subprocess.check_output(command, env=self._environment, stdin=subprocess.DEVNULL, text=True)

    def inside(self, *command):
        """A command line that runs in the client's network, where its processes' doorbells are."""
        as_user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        return ["nsenter", f"--target={self._server.pid}", "--net", *as_user, *map(str, command)]

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J").rstrip()

    def until(self, condition, seconds=30):
        try:
            return until(condition, seconds, pause=0.05)
        except TimeoutError as error:
            raise TimeoutError(f"{error}; the screen shows:\n{self.screen()}") from None

    def shows(self, text, seconds=30):
        self.until(lambda: text in self.screen(), seconds)

    def ready(self):
        self.shows(_READY[self.name], 60)

    def press(self, *keys):
        for key in keys:
            time.sleep(0.6)  # clients drop keys as a dialog opens and take fast ones for a paste, and show neither
            self.tmux("send-keys", key)

    def press_until(self, key, text):
        """Press a key that steps through modes until one shows. A client that is still starting drops it."""
        for _attempt in range(10):
            self.press(key)
            with contextlib.suppress(TimeoutError):
                return self.shows(text, 2)
        raise TimeoutError(self.screen())

    def type_only(self, text):
        """Type, again if the input box was drawn but not yet listening."""
        for _attempt in range(10):
            before = self.screen().count(text)
            self.tmux("send-keys", "-l", "--", text)
            with contextlib.suppress(TimeoutError):
                return until(lambda before=before: self.screen().count(text) > before, 3)
        raise TimeoutError(self.screen())

    def type(self, text):
        self.type_only(text)
        self.press("Enter")

    def prompt(self):
        """The next request to the model."""
        try:
            return self._model.prompts.get(timeout=40)
        except queue.Empty:
            raise TimeoutError(f"the model got nothing; the screen shows:\n{self.screen()}") from None

    @property
    def has_prompted(self):
        return not self._model.prompts.empty()

    def close(self):
        """End all that was started in this terminal's own network namespace, daemons too."""
        for link in self._home.glob(".codex/app-server-*/*.sock"):
            for suffix in ("", ".lock"):
                link.resolve().with_suffix(suffix).unlink(missing_ok=True)
        until(lambda: not [self._kill(pid) for pid in self._processes()])
        self._server.wait()
        self._model.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        shutil.rmtree(self._home / ".codex/packages", ignore_errors=True)  # the daemon's copy of Codex

    def _processes(self):
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (folder / "ns/net").readlink() == self._network:
                    yield int(folder.name)

    def _kill(self, pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
