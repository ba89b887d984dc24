"""Programs from npm that the tests drive, installed once into a folder outside the checkout and the home."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import filelock
import pytest

TOOLS = Path(os.environ.get("TEST_TOOLS", Path(tempfile.gettempdir()) / "handraise-test-tools"))
_ENVIRONMENT = dict(os.environ)  # before a test has changed it: npm needs its certificates and proxy


def node_folder():
    """The folder of a Node.js of at least version 22, which `.ci/run` puts in TOOLS."""
    node = shutil.which("node", path=os.pathsep.join([str(TOOLS / "node/bin"), _ENVIRONMENT["PATH"]]))
    if not node or int(subprocess.check_output([node, "--version"], text=True)[1:].split(".")[0]) < 22:
        pytest.fail("needs Node.js 22 or newer on PATH")
    return Path(node).parent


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
