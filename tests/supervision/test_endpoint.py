"""The reviewer behind an OpenAI-compatible endpoint, on a real HTTP server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from settings import log
from tests.supervision.rig import configure, notice

KEY = "sk-very-secret"
VERDICT = {"choices": [{"message": {"content": '{"verdict": "continue", "instruction": "Go on"}'}}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers["authorization"], body))
        status, reply = self.server.replies.pop(0)
        if status:  # else the connection drops
            self.send_response(status)
            self.send_header("retry-after", "0")
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(home, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/?version=2"
        configure(mode="auto", endpoint=url, model="judge", key_variable="JUDGE_KEY")
        yield server
        server.shutdown()


def test_passing_faults_are_retried(endpoint, connect):
    endpoint.replies = [(None, None), (429, {}), (200, VERDICT)]
    assert "> Go on" in connect(env={"JUDGE_KEY": KEY}).ask("My report").text()
    path, authorization, body = endpoint.requests[-1]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions?version=2", f"Bearer {KEY}", "judge")
    assert "My report" in body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("key", "replies", "reason"),
    [
        (KEY, [(503, "busy")] * 3, 'HTTP 503): "busy"'),
        (KEY, [(401, f"{KEY} is wrong")], "is wrong"),
        (KEY, [(307, "")], "HTTP 307"),
        (KEY, [(200, {"choices": []})], "no completion"),
        ("", [], "holds no key"),
    ],
)
def test_a_failure_goes_to_the_person_without_the_key(endpoint, connect, unseen, store, key, replies, reason):
    endpoint.replies = list(replies)
    connect(env={"JUDGE_KEY": key}).ask("My report")
    assert reason in notice(store) and len(endpoint.requests) == len(replies)
    assert KEY not in notice(store) + "".join(log.stored_lines())
