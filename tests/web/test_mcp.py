"""The tools over Streamable HTTP."""

import asyncio
import base64
import contextlib
import json
import os
import socket
import subprocess
import threading
from types import SimpleNamespace

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from content import images
from inbox import answers, notes
from inbox.models import Reply
from tests.harness import npm
from tests.harness.inbox import question_titled
from tests.harness.waiting import until
from tests.web.harness import HttpAgent
from web import mcp_sessions


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_sdks_client_gets_an_answer_with_an_image(attended, store, png, mode):
    async def converse():
        async with (
            httpx2.AsyncClient(headers={"authorization": f"Bearer {attended.token}"}, trust_env=False) as http,
            Client(streamable_http_client(f"{attended.url}/mcp", http_client=http), mode=mode) as client,
        ):
            arguments = {"message": "Ship it?", "project_directory": "/elsewhere/shop/"}
            call = asyncio.create_task(client.call_tool("interactive_feedback", arguments))
            while not (asked := store.questions.listed()) and not call.done():
                await asyncio.sleep(0.01)
            answers.answer(store, asked[0].id, Reply("是 🔧", images=(images.attach(png, "a.png"),)), "terminal")
            return await call

    text, image = asyncio.run(converse()).content
    assert text.text.startswith("[answered]") and "是 🔧" in text.text
    assert images.decode(base64.b64decode(image.data), "result").size == (64, 48)
    question = question_titled(store, "Ship it?", "delivered")
    assert (question.project, question.remote) == ("/elsewhere/shop", True)


def test_a_hundred_calls_each_get_their_own_answer(attended, store):
    callers = [HttpAgent(attended) for _ in range(10)]
    calls = {f"Q{n}": callers[n % 10].ask(f"Q{n}", project_directory=f"/p/{n % 7}") for n in range(100)}
    until(lambda: len(store.questions.listed()) == 100)
    for question in reversed(store.questions.listed()):
        answers.answer(store, question.id, Reply(f"for {question.title}."), "terminal")
    assert all(call.text().endswith(f"for {title}.") for title, call in calls.items())


def test_a_dropped_connection_is_never_reported_as_delivered(attended, store):
    agent = HttpAgent(attended)
    with agent.calling(agent.message("Still there?")):
        question = question_titled(store, "Still there?")
    question_titled(store, "Still there?", "unawaited")
    answers.answer(store, question.id, Reply("Yes"), "terminal")
    assert store.questions.get(question.id).status == "uncollected"


def test_a_result_that_breaks_off_is_not_delivered(attended, store):
    agent = HttpAgent(attended)
    noise = images.Image.frombytes("RGB", (470, 470), os.urandom(470 * 470 * 3))
    pictures = (images.attach(noise, "noise"),) * 8  # more than the sockets' buffers hold
    request = attended.http.build_request("POST", "/mcp", json=agent.message("Large?"), headers=agent.headers)
    with socket.socket() as slow:
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.connect(("127.0.0.1", attended.port))
        head = b"".join(b"%s: %s\r\n" % pair for pair in request.headers.raw)
        slow.sendall(b"POST /mcp HTTP/1.1\r\n" + head + b"\r\n" + request.content)
        answers.answer(store, question_titled(store, "Large?").id, Reply(images=pictures), "terminal")
        until(lambda: b"[answered]" in slow.recv(4096))
    assert question_titled(store, "Large?", "uncollected").delivered_at is None


def test_a_cancel_leaves_the_question_open(attended, store):
    agent = HttpAgent(attended)
    call = agent.ask("Cancel me")
    question_titled(store, "Cancel me")
    agent.send("notifications/cancelled", {"requestId": call.id})
    assert question_titled(store, "Cancel me", "unawaited").outcome is None


def test_a_note_reaches_only_its_project(attended, store):
    notes.queue(store, "/p/a", Reply("Use tabs"), "terminal")
    other = HttpAgent(attended).ask("From B", project_directory="/p/b")
    question_titled(store, "From B")
    text = HttpAgent(attended).ask("From A", project_directory="/p/a").text()
    assert text.startswith("[note]") and "Use tabs" in text and not other.done()


def test_stopping_tells_the_agent_and_keeps_the_question(attended, store):
    call = HttpAgent(attended).ask("Wait for me")
    question_titled(store, "Wait for me")
    attended.end()
    with pytest.raises(ConnectionError, match="was stopped"):
        call.result(20)
    assert question_titled(store, "Wait for me", "unawaited") and attended.process.returncode == 0


def test_agents_that_went_away_are_forgotten(attended, store, monkeypatch):
    def labels():
        return {each.client for each in store.conversations.connected()}

    polite, killed, silent = (HttpAgent(attended, name) for name in ("polite", "killed", "silent"))
    with killed.listening():
        for agent in (polite, killed, silent):
            call = agent.ask("Hello", project_directory="/p/a")
            answers.answer(store, question_titled(store, "Hello").id, Reply("Hi"), "terminal")
            call.text()
        assert labels() == {"polite", "killed", "silent"}
        polite.leave()
        until(lambda: labels() == {"killed", "silent"})
    until(lambda: labels() == {"silent"})
    sessions = mcp_sessions.Sessions(
        SimpleNamespace(store=store, process=SimpleNamespace(id=store.conversations.connected()[0].process))
    )
    sessions.forget_silent()
    assert labels() == {"silent"}
    monkeypatch.setattr(mcp_sessions, "SILENT_SECONDS", -1)
    sessions.forget_silent()
    assert not labels()


@contextlib.contextmanager
def tunnel_with_token(served):
    """The conformance suite can send no header, so this adds ours to each request and changes nothing else."""

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(
                    data.replace(b" HTTP/1.1\r\n", f" HTTP/1.1\r\nAuthorization: Bearer {served.token}\r\n".encode())
                )
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def accept():
        with contextlib.suppress(OSError):
            while near := sockets.enter_context(listener.accept()[0]):
                far = sockets.enter_context(socket.create_connection(("127.0.0.1", served.port)))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with contextlib.ExitStack() as sockets, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


@pytest.mark.parametrize(
    ("version", "scenarios", "options"),
    [
        ("0.1.16", ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"], []),
        ("0.2.0-alpha.12", ["tools-list", "dns-rebinding-protection"], ["--spec-version", "2026-07-28"]),
    ],
)
def test_conformance(served, tmp_path, version, scenarios, options):
    program = npm.install(f"@modelcontextprotocol/conformance@{version}") / ".bin/conformance"
    with tunnel_with_token(served) as url:
        for scenario in scenarios:
            command = [npm.node_folder() / "node", program, "server", "--url", url, "--scenario", scenario, *options]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
            assert done.returncode == 0 and "0 failed" in done.stdout and "Passed: 0" not in done.stdout, done


def test_half_an_emoji_in_a_message_is_shown(attended, store):
    agent = HttpAgent(attended)
    body = json.dumps(agent.message("Cut \ud83d"))
    with attended.http.stream("POST", "/mcp", content=body, headers=agent.headers):
        assert question_titled(store, "Cut").title == "Cut \ufffd"
