"""Biome and the TypeScript compiler, on the page's files that ask for it."""

import os
import subprocess

import pytest

from settings.product import ASSETS, ROOT
from tests.harness import npm

CHECKED = [path for path in ASSETS.rglob("*.js") if path.read_text("utf-8").startswith("// @ts-check")]
_TSC = [
    "--noEmit",
    "--allowJs",
    "--strict",
    "--target",
    "es2024",
    "--module",
    "esnext",
    "--lib",
    "esnext,dom,dom.iterable",
]


@pytest.mark.parametrize(
    ("package", "script", "options"),
    [
        ("@biomejs/biome@2.6.12", "@biomejs/biome/bin/biome", ["ci", "--error-on-warnings", "--colors=off"]),
        ("typescript@7.1.2", "typescript/bin/tsc", _TSC),
    ],
    ids=["biome", "tsc"],
)
def test_the_typed_files_pass(package, script, options):
    assert CHECKED
    if script.endswith("tsc"):
        options = [*options, "--types", "node", "--typeRoots", npm.install("@types/node@24.10.1") / "@types"]
    command = [npm.node_folder() / "node", npm.install(package) / script, *options, *CHECKED]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", env=os.environ, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
