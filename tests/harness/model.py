"""A model that a test plays, over the streaming APIs of OpenAI (two of them), Gemini and Anthropic."""

import itertools
import json
import queue
import re
import threading
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = (f"id{number}" for number in itertools.count())


def _leaves(value, kind):
    """Every `kind` within a JSON value, in order."""
    if isinstance(value, kind):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner, kind)


class Prompt:
    """One request. The test reads it, and then answers with `call` or `say`."""

    def __init__(self, path, body):
        self._api = next(events for part, events in _APIS.items() if part in path)
        self._reply = Future()
        self.body = body
        history = body.get("input") or body.get("contents") or body["messages"]
        ours = [index for index, item in enumerate(history) if _is_the_models(item)]
        self._news = history[ours[-1] + 1 :] if ours else history
        # Codex groups a server's tools in a namespace, and may list them within the history.
        self.tools = {
            tool["name"]: holder.get("name") if holder.get("type") == "namespace" else None
            for holder in _leaves(body, dict)
            for listed in (holder.get("tools"), holder.get("functionDeclarations"))
            if isinstance(listed, list)
            for tool in (each.get("function", each) for each in listed)
            if "name" in tool
        }

    @property
    def everything(self):
        return "\n".join(_leaves(self.body, str))

    @property
    def news(self):
        """The text that the client has added since the model last spoke."""
        return "\n".join(_leaves(self._news, str))

    @property
    def images(self):
        """Among the news, in base64."""
        encoded = (text.rpartition("base64,")[2] for text in _leaves(self._news, str))
        return [text for text in encoded if re.fullmatch(r"(iVBOR|/9j/)[A-Za-z0-9+/=]+", text)]

    def call(self, tool, **arguments):
        name = min(
            (name for name in self.tools if name.endswith(tool)), key=len, default=tool
        )  # Claude Code hides some
        self._reply.set_result(self._api(next(_ids), name, arguments, self.tools.get(name)))

    def say(self, text):
        self._reply.set_result(self._api(next(_ids), None, text, None))

    def fail(self):
        self._reply.set_result(None)


def _is_the_models(item):
    return item.get("role") in ("assistant", "model") or item.get("type") == "function_call"


def _responses(id_, tool, content, namespace):
    if tool:
        item = {"type": "function_call", "call_id": id_, "name": tool, "arguments": json.dumps(content)}
        item |= {"namespace": namespace} if namespace else {}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": content}]}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id_}}


def _chat(id_, tool, content, _namespace):
    call = {"index": 0, "id": id_, "type": "function", "function": {"name": tool, "arguments": json.dumps(content)}}
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": content})
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if tool else "stop"}
    yield {"id": id_, "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}


def _gemini(_id, tool, content, _namespace):
    part = {"functionCall": {"name": tool, "args": content}} if tool else {"text": content}
    yield {"candidates": [{"finishReason": "STOP", "content": {"parts": [part], "role": "model"}}]}


def _anthropic(id_, tool, content, _namespace):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if tool:
        block = {"type": "tool_use", "id": id_, "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(content)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": content}
    message = {"id": id_, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


_APIS = {
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
    "/messages?": _anthropic,
}


class Model(ThreadingHTTPServer):
    """Serves on a socket that is already listening, which may be in another network namespace."""

    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.prompts = listener, queue.Queue()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, request, client_address):
        """The client was ended in the middle of a request."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not any(part in self.path for part in _APIS):
            self.send_error(404)
            return
        prompt = Prompt(self.path, json.loads(body))
        if prompt.tools:
            self.server.prompts.put(prompt)
        else:
            prompt.say("A title")  # a side request
        if (events := prompt._reply.result(170)) is None:
            body = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": "No such luck"}})
            self.send_response(400)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass
