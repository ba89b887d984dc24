"""Copilot CLI, through the extension in `assets/plugins/copilot.js`, which it loads only with `--experimental`."""

from collections.abc import Callable
from typing import Any

from connectors.relays import describing
from connectors.relays.plugin_link import Event, PluginLink
from connectors.relays.relay import Relay
from inbox import dialogs, turns
from inbox.dialogs import Decision, Dialog
from inbox.models import Option, Prompt


class Copilot:
    def __init__(self, link: PluginLink, make_relay: Callable[..., Relay]) -> None:
        self._link, self.relay = link, make_relay(self._wake)
        self._message = self._error = ""

    def handle(self, event: Event) -> None:
        relay, chat, data = self.relay, event["chat"], event["data"]
        if not relay.knows(chat):
            relay.meet(chat, event["folder"])
        match event["type"]:
            case "user.message":
                self._message = self._error = ""
                relay.begin(chat, data["content"])
            case "tool.execution_start":
                relay.work(chat, describing.activity(data["toolName"], data.get("arguments")))
            case "assistant.message":
                self._message = data["content"]
            case "session.error":
                self._error = data["message"]
            case "session.idle":
                relay.close_all(chat)
                relay.finish(chat, "" if data.get("aborted") else self._message, self._error)
                self._message = self._error = ""
            case "permission.requested" if not data.get("resolvedByHook"):
                self._show_permission(chat, data["requestId"], data["permissionRequest"], event["folder"])
            case "elicitation.requested":
                self._show_question(chat, data)
            case "exit_plan_mode.requested":
                self._show_plan(chat, data)
            case "permission.completed" | "elicitation.completed" | "exit_plan_mode.completed":
                relay.close(data["requestId"])

    def _show_permission(self, chat: str, key: str, asked: Event, folder: str) -> None:
        place: dict[str, Any] = {"folder": folder, "reason": asked.get("intention") or ""}
        if asked["kind"] == "shell":
            is_unconfined = bool(asked.get("requestSandboxBypass"))
            dialog = describing.command(asked["fullCommandText"], is_unconfined=is_unconfined, **place)
        elif asked["kind"] == "write":
            dialog = describing.edit(asked["fileName"], asked["diff"], **place)
        else:
            dialog = describing.other(asked["kind"], asked, **place)

        async def decide(decision: Decision) -> None:
            no = {"kind": "reject", "feedback": describing.refusal(decision.words)}
            result = no if decision.approval is None else {"kind": "approve-once"}
            await self._add_to_turn(decision.beside_a_yes)
            await self._link.ask("permission", requestId=key, result=result)

        self.relay.show(chat, key, dialog, decide)

    def _show_question(self, chat: str, asked: Event) -> None:
        fields: dict[str, Event] = (asked.get("requestedSchema") or {}).get("properties", {})
        prompts = tuple(
            Prompt(field.get("title") or name, tuple(map(Option, field.get("enum", ()))))
            for name, field in fields.items()
        )

        async def decide(decision: Decision) -> None:
            content = {name: ", ".join(said) for name, said in zip(fields, decision.answers, strict=True) if said}
            result = {"action": "accept", "content": content}
            await self._link.ask("elicitation", requestId=asked["requestId"], result=result)

        is_plain = fields and all(each.get("type") == "string" and "oneOf" not in each for each in fields.values())
        dialog = Dialog("question", asked["message"], prompts=prompts if is_plain else ())
        self.relay.show(chat, asked["requestId"], dialog, decide if is_plain else None)

    def _show_plan(self, chat: str, asked: Event) -> None:
        async def decide(decision: Decision) -> None:
            response: dict[str, Any] = {"approved": True, "selectedAction": "interactive"}
            if decision.approval is None:
                response = {"approved": False, "feedback": describing.refusal(decision.words)}
            await self._add_to_turn(decision.beside_a_yes)
            await self._link.ask("plan", requestId=asked["requestId"], response=response)

        self.relay.show(chat, asked["requestId"], dialogs.plan(asked["planContent"] or asked["summary"]), decide)

    async def _add_to_turn(self, text: str) -> None:
        if text:
            await self._link.ask("send", prompt=text, mode="immediate")

    async def _wake(self, chat: str, wake: turns.Wake) -> None:
        images = [{"type": "blob", "mimeType": kind, "data": data} for kind, data in describing.images(wake)]
        await self._link.ask("send", prompt=wake.text, attachments=images)
