"""`/v1`: the person's own running agents, in the shape of OpenAI's chat API."""

import asyncio
import base64
import json
import re
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from connectors.call_waiter import CallWaiter
from connectors.completion_bridge import CompletionBridge
from content.picture import Picture, discard
from inbox import answers, processes, projects, views
from inbox.models import Reply
from inbox.views import Recipient
from settings import file
from settings.errors import HandraiseError
from web.errors import Failure

_KEEP_ALIVE_SECONDS = 10


class _ImageUrl(BaseModel):
    url: str


class _Part(BaseModel):
    type: Literal["text", "image_url"]
    text: str = ""
    image_url: _ImageUrl | None = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_Part]

    @property
    def parts(self) -> list[_Part]:
        return [_Part(type="text", text=self.content)] if isinstance(self.content, str) else self.content


class _Chat(BaseModel):
    """A chat request. Sampling parameters mean nothing to an agent, and are ignored."""

    model: str
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = False
    n: int | None = None
    tools: list[Any] | None = None
    functions: list[Any] | None = None
    response_format: dict[str, Any] | None = None


class Completions:
    def __init__(self, waiter: CallWaiter) -> None:
        self._store, self._bridge = waiter.store, CompletionBridge(waiter)
        self._waiting: set[asyncio.Task[str]] = set()
        self._started = int(time.time())

    def router(self) -> APIRouter:
        router = APIRouter(prefix="/v1", dependencies=[Depends(_require_enabled)])
        router.add_api_route("/models", self._list_models)
        router.add_api_route("/models/{name:path}", self._get_model)
        router.add_api_route("/chat/completions", self._complete, methods=["POST"])
        return router

    def shut_down(self) -> None:
        for task in self._waiting:
            task.cancel()

    async def _list_models(self) -> Response:
        return JSONResponse({"object": "list", "data": [self._model(name) for name in self._agents()]})

    async def _get_model(self, name: str) -> Response:
        self._agent(name)
        return JSONResponse(self._model(name))

    async def _complete(self, request: Request, chat: _Chat) -> Response:
        _refuse_unsupported(chat)
        agent, words = self._agent(chat.model), await _words_of(chat)
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": chat.model}
        if chat.stream:
            return StreamingResponse(self._stream(head, agent, words), media_type="text/event-stream")
        task, hung_up = self._ask(agent, words), asyncio.ensure_future(request.receive())
        await asyncio.wait([task, hung_up], return_when=asyncio.FIRST_COMPLETED)
        hung_up.cancel()
        message = {"role": "assistant", "content": _outcome(task)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return JSONResponse(head | {"object": "chat.completion", "choices": [choice]})

    async def _stream(self, head: dict[str, Any], agent: Recipient, words: Reply) -> AsyncIterator[str]:
        def chunk(delta: dict[str, str], finish_reason: str | None = None) -> str:
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            return f"data: {json.dumps(head | {'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"

        task = self._ask(agent, words)
        try:
            yield chunk({"role": "assistant", "content": ""})
            while (await asyncio.wait([task], timeout=_KEEP_ALIVE_SECONDS))[1]:
                yield ": waiting\n\n"
            yield chunk({"content": _outcome(task)}) + chunk({}, "stop") + "data: [DONE]\n\n"
        except HandraiseError as error:
            yield f"data: {json.dumps(Failure.of(error).body())}\n\n"
        finally:
            task.cancel()

    def _ask(self, agent: Recipient, words: Reply) -> asyncio.Task[str]:
        async def ask() -> str:
            seconds = file.current().openai.timeout
            try:
                async with asyncio.timeout(seconds):
                    reply = await self._bridge.exchange(agent, words)
            except TimeoutError:
                message = f"The agent did not reply within {seconds} s (the setting openai.timeout)."
                raise Failure(504, "timeout", message) from None
            blocks = [reply.message, "\n".join(f"- {option}" for option in reply.options)]
            for prompt in reply.prompts:
                blocks.append("\n".join([prompt.question, *(f"- {option.label}" for option in prompt.options)]))
            return "\n\n".join(filter(None, blocks))

        self._waiting.add(task := asyncio.create_task(ask()))
        task.add_done_callback(self._waiting.discard)
        return task

    def _agents(self) -> dict[str, Recipient]:
        """The live agents by model name, such as `shop/codex-1`."""
        processes.forget_dead(self._store)
        named = [(_model_name(agent), agent) for agent in views.recipients(self._store)]
        uses = Counter(name for name, _agent in named)  # two folders may have one name
        return {name if uses[name] == 1 else f"{name}-{agent.id[:6]}": agent for name, agent in named}

    def _agent(self, name: str) -> Recipient:
        if name not in (live := self._agents()):
            known = ", ".join(live) or "none; an agent appears once it has connected"
            raise Failure(
                404, "model_not_found", f"No live agent is named {name[:200]!r}. There are: {known}.", "model"
            )
        return live[name]

    def _model(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "handraise"}


def _model_name(agent: Recipient) -> str:
    parts = projects.name(agent.project) if agent.project else "", f"{agent.client} {agent.number}"
    return "/".join(re.sub(r"[^\w.]+", "-", part.lower()) for part in parts if part)


def _outcome(task: asyncio.Task[str]) -> str:
    if task.cancel() or task.cancelled():
        raise Failure(503, "stopped", "The server stopped before the agent replied.")
    return task.result()


async def _require_enabled() -> None:
    if not file.current().openai.enabled:
        raise Failure(404, "disabled", "This endpoint is off. Turn it on: handraise config set openai.enabled true")


def _refuse_unsupported(chat: _Chat) -> None:
    """Refuse the parameters on which a script would rely in vain."""
    has_format = (chat.response_format or {}).get("type", "text") != "text"
    used = {
        "n": chat.n not in (None, 1),
        "tools": chat.tools,
        "functions": chat.functions,
        "response_format": has_format,
    }
    if name := next((name for name, is_used in used.items() if is_used), None):
        raise Failure(400, "unsupported_parameter", f"`{name}` is not supported: an agent gives one text reply.", name)


async def _words_of(chat: _Chat) -> Reply:
    texts = ["\n".join(part.text for part in message.parts if part.text) for message in chat.messages]
    addresses = [part.image_url.url for message in chat.messages for part in message.parts if part.image_url]
    if not (addresses or any(map(str.strip, texts))):
        raise Failure(400, "invalid", "The messages are empty.", "messages")
    labelled = (f"{message.role}: {text}" for message, text in zip(chat.messages, texts, strict=True))
    text = texts[0] if len(texts) == 1 else "\n\n".join(labelled)
    answers.check_size(Reply(text, images=(Picture("", ()),) * len(addresses)))
    pictures: list[Picture] = []
    try:
        for address in addresses:
            pictures.append(await asyncio.to_thread(_attach, address))
    except HandraiseError:
        for picture in pictures:
            discard(picture)
        raise
    return Reply(text, images=tuple(pictures))


def _attach(address: str) -> Picture:
    from content import images

    kind, _comma, encoded = address.partition(",")
    if not (kind.startswith("data:") and kind.endswith(";base64")):
        raise Failure(400, "invalid", "Give an image as a base64 data: URL. Nothing is fetched.", "messages")
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        raise Failure(400, "invalid", "An image's base64 is damaged.", "messages") from None
    return images.attach(data, "image_url")
