"""An MCP client that speaks raw JSON-RPC to a server process, so that it can also misbehave as real ones do."""

import contextlib
import itertools
import json
import os
import queue
import re
import subprocess
import threading
import time
from concurrent.futures import Future

from settings.product import own_command


class Call(Future):
    """`result()` is the response's `result`. `arrived` is when its last byte was read."""

    id: int
    arrived: float

    def text(self, seconds=30):
        return self.result(seconds)["content"][0]["text"]

    def token(self):
        return re.search(r'resume="([^"]+)"', self.text())[1]

    def images(self):
        return self.result(30)["content"][1:]


class Wire:
    def __init__(self, name="test-client", *, command=None, cwd=None, env=None, inherit=True, roots=None):
        environment = (dict(os.environ) if inherit else {}) | (env or {})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command or own_command(), cwd=cwd, env=environment, **pipes)
        self.notifications = queue.Queue()
        self._roots, self._calls, self._ids, self._sending = roots, {}, itertools.count(1), threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        capabilities = {"roots": {}} if roots else {}
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities,
            "clientInfo": {"name": name, "version": "1"},
        }
        self.introduction = self.request("initialize", hello).result(60)
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        with self._sending:
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            self.process.stdin.flush()

    def request(self, method, params=None):
        call = Call()
        call.id = next(self._ids)
        self._calls[call.id] = call
        self.send({"id": call.id, "method": method, "params": params or {}})
        return call

    def ask(self, message=None, *, meta=None, **arguments):
        arguments = arguments if message is None else {"message": message} | arguments
        params = {"name": "interactive_feedback", "arguments": arguments} | ({"_meta": meta} if meta else {})
        return self.request("tools/call", params)

    def cancel(self, call):
        self.send({"method": "notifications/cancelled", "params": {"requestId": call.id}})

    def close(self):
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._reader.join(10)
        self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            arrived = time.perf_counter()
            if not line.endswith(b"\n"):
                break  # the server was killed in the middle of it
            message = json.loads(line)
            if message.get("method") == "roots/list":
                self.send({"id": message["id"], "result": {"roots": [{"uri": uri} for uri in self._roots]}})
            elif "method" in message or message.get("id") not in self._calls:
                self.notifications.put(message)
            else:
                call = self._calls.pop(message["id"])
                call.arrived = arrived
                if "result" in message:
                    call.set_result(message["result"])
                else:
                    call.set_exception(ConnectionError(message["error"]))
        while self._calls:
            self._calls.popitem()[1].set_exception(ConnectionError("the server has ended"))
