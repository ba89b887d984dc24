"""Programs from npm that the tests drive, installed once into a folder outside the checkout and the home."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import filelock

TOOLS = Path(os.environ.get("TEST_TOOLS", Path(tempfile.gettempdir()) / "handraise-test-tools"))
_ENVIRONMENT = dict(os.environ)  # before a test has changed it: npm needs its certificates and proxy
NODE = TOOLS / "node"


def node_folder():
    """The folder of a Node.js of at least version 22, or None."""
    node = shutil.which("node", path=os.pathsep.join([str(NODE / "bin"), str(NODE), _ENVIRONMENT["PATH"]]))
    is_recent = node and int(subprocess.check_output([node, "--version"], text=True)[1:].split(".")[0]) >= 22
    return Path(node).parent if is_recent else None


def install(package):
    """The node_modules folder that holds `name@version`."""
    folder = TOOLS / package.replace("/", "+")
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            path = os.pathsep.join([str(node_folder()), _ENVIRONMENT["PATH"]])
            environment = _ENVIRONMENT | {"PATH": path, "npm_config_cache": str(TOOLS / "npm-cache")}
            command = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", package]
            subprocess.run(command, env=environment, check=True, capture_output=True)
            (folder / "installed").touch()
    return folder / "node_modules"
