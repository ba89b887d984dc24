// @ts-check
// Handraise's extension for Copilot CLI, written by `handraise install`. It passes events to a relay process, and does
// what that orders. Without the relay, nothing happens.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
// @ts-expect-error Copilot provides this module.
import { joinSession } from "@github/copilot-sdk/extension";

/** @type {string[]} */
const COMMAND = [];
const PASSED =
  /^(user\.message|assistant\.message|tool\.execution_start|session\.(idle|error)|(permission|elicitation|exit_plan_mode)\.\w+)$/;

// Declaring a handler is what lets an extension answer permissions. This one leaves each open.
const session = await joinSession({ onPermissionRequest: () => ({ kind: "no-result" }) });
const relay = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
relay.on("error", () => {}).stdin.on("error", () => {});

/** @param {object} event */
const write = (event) =>
  relay.stdin.write(`${JSON.stringify({ chat: session.sessionId, folder: process.cwd(), ...event })}\n`);

/** @type {Record<string, (details: object) => Promise<any>>} */
const ORDERS = {
  permission: (details) => session.rpc.permissions.handlePendingPermissionRequest(details),
  elicitation: (details) => session.rpc.ui.handlePendingElicitation(details),
  plan: (details) => session.rpc.ui.handlePendingExitPlanMode(details),
  send: (details) => session.send(details),
};

createInterface(relay.stdout).on("line", async (line) => {
  const { order, id, ...details } = JSON.parse(line);
  const refusal = await ORDERS[order]?.(details).then((result) => result?.success === false && "too late", String);
  if (id) write({ type: "result", id, refusal });
});
session.on((/** @type {{type: string, data: object, agentId?: string}} */ { type, data, agentId }) => {
  if (PASSED.test(type) && !(agentId && /message$|^session/.test(type))) write({ type, data });
});
write({ type: "start", data: {} });
