"""Codex, through its daemon. One relay follows all of its threads.

A thread stays loaded while anyone is subscribed to it, which would hide its terminal's exit. So the relay is
subscribed only while a turn runs.
"""

import asyncio
import contextlib
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from clients.codex_daemon import Daemon, Message
from clients.facts import NotTaken
from connectors.relays import describing
from connectors.relays.relay import Relay
from content import cards
from content.picture import image_path
from inbox import dialogs, turns
from inbox.dialogs import Decision, Dialog
from settings.i18n import _
from settings.log import log

_SUBSCRIBE_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)  # a thread cannot be joined until its first prompt is on disk


@dataclass
class _Thread:
    id: str
    chat: str  # its own id, or for a subagent that of the thread above all
    folder: str
    model: str = ""
    effort: str | None = None
    is_active: bool = False
    error: str = ""
    changes: dict[str, list[Message]] = field(default_factory=dict)  # of the edits that this turn has begun, by item


class Codex:
    def __init__(self, daemon: Daemon, make_relay: Callable[..., Relay]) -> None:
        self._daemon, self.relay = daemon, make_relay(self._wake)
        self._threads: dict[str, _Thread] = {}

    async def listen(self) -> None:
        """Follow the daemon until it has gone, or has no thread left. The next thread's server starts a new relay."""
        for thread_id in (await self._daemon.call("thread/loaded/list"))["data"]:
            self._daemon.messages.put_nowait({"method": "loaded", "params": {"threadId": thread_id}})
        while message := await self._daemon.messages.get():
            try:
                await self._handle(message)
                if message["method"] == "thread/closed" and not self._threads and self._daemon.messages.empty():
                    return
            except NotTaken as refusal:
                log.warning("Codex: %s", refusal)
            except Exception:  # noqa: BLE001 - Codex may change its protocol, and must then go on as without us
                log.exception("a message from Codex could not be used")

    async def _handle(self, message: Message) -> None:
        method, params = message["method"], message.get("params") or {}
        thread = self._threads.get(params.get("threadId", ""))
        if method == "thread/started":
            await self._meet(params["thread"])
        elif thread is None:
            if method == "loaded" or (method == "thread/status/changed" and params["status"]["type"] == "active"):
                await self._meet((await self._daemon.call("thread/read", threadId=params["threadId"]))["thread"])
        elif "id" in message:
            self._show(thread, message["id"], method, params)
        elif method == "thread/status/changed":
            await self._follow_status(thread, params["status"]["type"])
        elif method == "error" and not params.get("willRetry") and thread.chat == thread.id:
            thread.error = params["error"]["message"]
            if not thread.is_active:  # it may come just after the turn's end
                self.relay.finish(thread.chat, "", thread.error)
        elif method == "thread/closed":
            self.relay.end(self._threads.pop(thread.id).id)
        elif method == "thread/name/updated" and thread.chat == thread.id:
            self.relay.meet(thread.id, thread.folder, params.get("threadName") or "")
        elif method == "serverRequest/resolved":
            self.relay.close((thread.id, params["requestId"]))
        elif method in ("item/started", "item/completed"):
            self._follow_item(thread, params["item"], has_started=method == "item/started")

    async def _meet(self, given: Message) -> None:
        if given["ephemeral"] or given["id"] in self._threads:
            return
        parent = self._threads.get(given.get("parentThreadId") or "")
        if parent is None and given.get("parentThreadId"):
            return
        thread = _Thread(given["id"], parent.chat if parent else given["id"], given["cwd"], given.get("model") or "")
        self._threads[thread.id] = thread
        if parent is None:
            self.relay.meet(thread.id, thread.folder, given.get("name") or "")
        await self._follow_status(thread, given["status"]["type"])

    async def _follow_status(self, thread: _Thread, status: str) -> None:
        if thread.is_active == (status == "active"):
            return
        thread.is_active, is_main = not thread.is_active, thread.chat == thread.id
        if thread.is_active:
            thread.error = ""
            if is_main:
                self.relay.close_all(thread.chat)  # a plan that was answered in the terminal
                self.relay.begin(thread.chat)
            joined = await self._subscribe(thread)
            thread.model, thread.effort = joined["model"], joined.get("reasoningEffort")
            with contextlib.suppress(NotTaken, LookupError):
                self._tell_prompt(thread, (await self._last_turn(thread))["items"])
            return
        thread.changes.clear()
        if is_main:
            await self._finish(thread)
        await self._daemon.call("thread/unsubscribe", threadId=thread.id)

    async def _subscribe(self, thread: _Thread) -> Message:
        for pause in _SUBSCRIBE_PAUSES:
            with contextlib.suppress(NotTaken):
                return await self._daemon.call("thread/resume", threadId=thread.id, excludeTurns=True)
            await asyncio.sleep(pause)
        raise NotTaken("a thread could not be joined")

    async def _last_turn(self, thread: _Thread) -> Message:
        listed = await self._daemon.call("thread/turns/list", threadId=thread.id, limit=1, itemsView="full")
        return dict(listed["data"][0])

    def _tell_prompt(self, thread: _Thread, items: list[Message]) -> None:
        parts = [part for item in items if item["type"] == "userMessage" for part in item["content"] if "text" in part]
        if parts and thread.chat == thread.id:
            self.relay.begin(thread.chat, parts[0]["text"])

    async def _finish(self, thread: _Thread) -> None:
        self.relay.close_all(thread.chat)
        turn: Message = {"items": []}
        with contextlib.suppress(NotTaken, LookupError):
            for pause in _SUBSCRIBE_PAUSES:  # the status comes just before the turn's end is on disk
                if (turn := await self._last_turn(thread))["status"] != "inProgress":
                    break
                await asyncio.sleep(pause)
        self._tell_prompt(thread, turn["items"])
        last = {item["type"]: item.get("text", "") for item in turn["items"]}
        is_whole = turn.get("status") == "completed"
        message = last.get("agentMessage", "") if is_whole and "plan" not in last else ""
        self.relay.finish(thread.chat, message, thread.error)

        async def decide(decision: Decision) -> None:
            if decision.approval is None:
                await self._start(thread.id, decision.words or "Do not implement this plan yet.")
            else:
                settings = {"model": thread.model, "reasoning_effort": thread.effort}
                await self._start(
                    thread.id,
                    f"Implement the plan.\n\n{decision.words}".strip(),
                    collaborationMode={"mode": "default", "settings": settings},
                )

        if is_whole and "plan" in last:
            self.relay.show(thread.chat, (thread.id, turn["id"]), dialogs.plan(last["plan"]), decide)

    def _follow_item(self, thread: _Thread, item: Message, *, has_started: bool) -> None:
        match item["type"], has_started:
            case "userMessage", True:
                self._tell_prompt(thread, [item])
            case "commandExecution", True:
                self.relay.work(thread.chat, _without_shell(item["command"]))
            case "fileChange", True:
                thread.changes[item["id"]] = item["changes"]
                self.relay.work(thread.chat, f"apply_patch {_paths(item['changes'], thread.folder)}")
            case "mcpToolCall", True:
                self.relay.work(thread.chat, item["tool"])
            case "agentMessage", False if item.get("delivery") == "async" and "?" in item["text"]:

                async def answer(decision: Decision) -> None:
                    await self._steer(thread, (await self._last_turn(thread))["id"], decision.words)

                self.relay.show(thread.chat, (thread.id, item["id"]), Dialog("question", item["text"]), answer)

    def _show(self, thread: _Thread, request: int, method: str, asked: Message) -> None:
        place: dict[str, Any] = {"folder": asked.get("cwd") or thread.folder, "reason": asked.get("reason") or ""}
        yes: list[Message]
        no: Message = {"decision": "decline"}
        if method == "item/commandExecution/requestApproval":
            offers = [each for each in asked.get("availableDecisions") or () if _scope(each)]
            yes, always = [{"decision": each} for each in ("accept", *offers)], [_scope(each) for each in offers]
            if asked.get("command") and not (asked.get("networkApprovalContext") or asked.get("additionalPermissions")):
                dialog = describing.command(asked["command"], *always, **place)
            else:
                shown = {
                    name: asked.get(name) for name in ("command", "networkApprovalContext", "additionalPermissions")
                }
                dialog = describing.other(_("more access"), shown, *always, **place)
        elif method == "item/fileChange/requestApproval" and (changes := thread.changes.get(asked["itemId"])):
            yes = [{"decision": "accept"}, {"decision": "acceptForSession"}]
            paths, scope = _paths(changes, thread.folder), _("{what}, in this session")
            always = [scope.format(what=asked.get("grantRoot") or paths)]
            dialog = describing.edit(paths, "\n".join(map(_as_diff, changes)), *always, **place)
        elif method == "mcpServer/elicitation/request" and _is_approval(asked):
            yes, no = [{"action": "accept", "content": {}}], {"action": "decline"}
            shown = (asked.get("_meta") or {}).get("tool_params") or {}
            dialog = describing.other(asked["serverName"], shown, folder=thread.folder, reason=asked["message"])
        elif method == "item/tool/requestUserInput" and not any(each["isSecret"] for each in asked["questions"]):
            yes, dialog = [], describing.questions(asked["questions"])
        else:
            if method.endswith(("requestApproval", "/request", "requestUserInput")):
                self.relay.show(thread.chat, (thread.id, request), describing.in_terminal(), None)
            return

        async def decide(decision: Decision) -> None:
            result: dict[str, Any] = no if decision.approval is None else yes[decision.approval]
            if dialog.prompts:
                pairs = zip(asked["questions"], decision.answers, strict=True)
                result = {"answers": {each["id"]: {"answers": said} for each, said in pairs}}
            elif decision.words:
                await self._steer(thread, asked["turnId"], decision.words)
            await self._daemon.send({"id": request, "result": result})

        self.relay.show(thread.chat, (thread.id, request), dialog, decide)

    async def _steer(self, thread: _Thread, turn: str, text: str) -> None:
        await self._daemon.call(
            "turn/steer", threadId=thread.id, expectedTurnId=turn, input=[{"type": "text", "text": text}]
        )

    async def _start(self, thread_id: str, text: str, *images: str, **options: object) -> None:
        pictures = [{"type": "localImage", "path": str(image_path(name))} for name in images]
        await self._daemon.call(
            "turn/start", threadId=thread_id, input=[{"type": "text", "text": text}, *pictures], **options
        )

    async def _wake(self, chat: str, wake: turns.Wake) -> None:
        await self._start(chat, wake.text, *wake.images)


def _scope(offer: object) -> str:
    """What a lasting approval covers; empty for a decision that is none."""
    match offer:
        case "acceptForSession":
            return _("{what}, in this session").format(what=_("this command"))
        case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": words}}:
            return _("{what}, in all projects").format(what=f"{shlex.join(words)} …")
    return ""


def _is_approval(asked: Message) -> bool:
    return asked.get("mode") == "form" and not asked["requestedSchema"].get("properties")


def _without_shell(command: str) -> str:
    with contextlib.suppress(ValueError):
        if (words := shlex.split(command))[1:-1] in (["-lc"], ["-c"]):
            return words[-1]
    return command


def _paths(changes: list[Message], folder: str) -> str:
    return ", ".join(change["path"].removeprefix(f"{folder}/") for change in changes)


def _as_diff(change: Message) -> str:
    """A change to one file. For a new or a deleted one, Codex gives the text and no diff."""
    path, text = change["path"], change["diff"]
    if change["kind"]["type"] == "update":
        return f"--- {path}\n+++ {change['kind'].get('move_path') or path}\n{text.rstrip()}"
    return cards.diff("", text, path) if change["kind"]["type"] == "add" else cards.diff(text, "", path)
