"""Where programs keep their files on one system."""

import os
from pathlib import Path


class Folders:
    def __init__(self, system: str) -> None:
        self.system, self.home = system, Path.home()
        self.xdg = self.moved("XDG_CONFIG_HOME", ".config")
        native = {
            "win32": self.moved("APPDATA", "AppData/Roaming"),
            "darwin": self.home / "Library/Application Support",
        }
        self.apps = native.get(system, self.xdg)

    def moved(self, variable: str, usual: str | Path = "") -> Path:
        """The folder that a variable names, else the usual one below the home folder."""
        return Path(os.environ.get(variable) or self.home / usual).expanduser().absolute()
