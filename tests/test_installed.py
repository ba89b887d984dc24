"""The product as users get it: from a wheel and from a git URL, away from the checkout."""

import asyncio
import base64
import io
import os
import shutil
import subprocess
import zipfile

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from inbox.store import Store
from settings.product import ROOT
from tests.conftest import REAL_ENVIRONMENT
from tests.harness import samples
from tests.harness.inbox import question_titled
from tests.harness.waiting import until

pytestmark = pytest.mark.timeout(600)


def run(*command, **options):
    return subprocess.run(command, env=REAL_ENVIRONMENT, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "all"]):
        run("git", "-c", "user.name=a", "-c", "user.email=a@b.example", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    run("uv", "build", "--wheel", "-o", folder := tmp_path_factory.mktemp("wheel"), repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_adds_one_top_level_name(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0] for name in archive.namelist() if ".dist-info" not in name} == {"handraise"}


def play_the_person(desktop):
    with Store() as store:
        desktop.wait_for_window(seconds=120)
        question = question_titled(store, "Show me")
        desktop.type("typed for real")
        desktop.copy(samples.screenshot(640, 480), "image/png")
        desktop.press("ctrl+v")
        until(lambda: store.drafts.get(question.id).images)
        main = desktop.active()
        desktop.press("ctrl+shift+s")
        until(lambda: desktop.x.get_input_focus().focus != main and main not in desktop.windows())
        until(lambda: len(store.drafts.get(question.id).images) == 2 or desktop.press("Return"), pause=1.5)
        until(lambda: store.drafts.get(question.id).is_empty or desktop.press("ctrl+Return"), pause=0.2)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_from_an_installation(source, desktop, project, tmp_path, request):
    # A project with modules of the same names as ours, and first on the path.
    (project / "settings").mkdir()
    for name in ("settings/__init__.py", "server.py"):
        (project / name).write_text("raise SystemExit('the wrong module')")
    environment = dict(os.environ) | {"PYTHONPATH": "."}
    if source == "wheel":
        run("uv", "venv", "--python", os.sys.executable, tmp_path / "env")
        run("uv", "pip", "install", "--python", tmp_path / "env", request.getfixturevalue("wheel"))
        command = [tmp_path / "env/bin/handraise"]
    else:
        url = f"git+{request.getfixturevalue('repository').as_uri()}"
        command = [shutil.which("uvx"), "--python", os.sys.executable, "--from", url, "handraise"]
        environment["UV_CACHE_DIR"] = run("uv", "cache", "dir").strip()
        run(*command, "--version")

    async def ask():
        server = StdioServerParameters(command=str(command[0]), args=command[1:], env=environment, cwd=project)
        async with Client(server) as client:
            call = client.call_tool("interactive_feedback", {"message": "Show me"})
            return (await asyncio.gather(call, asyncio.to_thread(play_the_person, desktop)))[0]

    scenery = desktop.root.create_window(0, 0, 90, 90, 0, 24, background_pixel=0xFF0000, override_redirect=True)
    scenery.map()
    desktop.x.sync()
    text, *pictures = asyncio.run(ask()).content
    scenery.destroy()
    assert text.text.startswith("[answered]\nText:\ntyped for real")
    pasted, captured = (Image.open(io.BytesIO(base64.b64decode(each.data))) for each in pictures)
    assert (pasted.size, captured.size) == ((640, 480), desktop.size)
    assert {colour for _count, colour in captured.getcolors()} == {(0, 0, 0), (255, 0, 0)}  # and not our window
