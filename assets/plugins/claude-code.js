// @ts-check
// Handraise's mod for Claude Code, written by `handraise install`. It tells a relay process what the session does,
// and does what that orders. Without the relay, every hook passes its event on unchanged.

/** @type {string[]} */
const COMMAND = [];

/**
 * @typedef {any} Engine Claude Code's `$`
 * @typedef {(event: any) => Promise<any>} Pass
 * @typedef {($: Engine, event: any, next: Pass & {signal: AbortSignal}) => any} Hook
 * @typedef {{order: string, id?: number, key: number, decision?: object, chat?: string, text?: string}} Order
 * @typedef {{tool: string, input: Record<string, unknown>, isRaised: boolean, settle: (decision?: object) => void}} Request
 */

/** @type {Map<number, Request>} */
const requests = new Map();
/** @type {{token: unknown, process: string} | undefined} */
let relay;
let [isInteractive, isWaiting, lastKey, sending] = [false, false, 0, Promise.resolve()];

/**
 * Sends in order, and is never waited for.
 * @param {Engine} $
 * @param {object} event
 */
function tell($, event) {
  if (!relay) return;
  const [{ token, process }, facts] = [relay, Promise.all([$.session.id(), $.session.root()])];
  sending = sending
    .then(async () => {
      const [chat, folder] = await facts;
      await $.process.send({ token, text: `${JSON.stringify({ chat, folder, process, ...event })}\n` });
    })
    .catch(() => {});
}

/** @param {Engine} $ */
async function start($) {
  const env = await $.process.hookEnv();
  const { token } = await $.process.open({ argv: COMMAND, env });
  relay = { token, process: env.CLAUDE_PID };
  tell($, { type: "start" });
  listen($, token)
    .catch(() => {})
    .then(() => {
      relay = undefined;
      for (const request of requests.values()) request.settle();
    });
}

/**
 * @param {Engine} $
 * @param {unknown} token
 */
async function listen($, token) {
  let rest = "";
  for (let piece = await $.process.read({ token }); !piece.exit; piece = await $.process.read({ token })) {
    const lines = (rest + (piece.stream === "stdout" ? piece.text : "")).split("\n");
    rest = lines.pop() ?? "";
    for (const order of lines.map((line) => JSON.parse(line))) {
      obey($, order)
        .catch(String)
        .then((refusal) => order.id && tell($, { type: "result", id: order.id, refusal }));
    }
  }
}

/**
 * @param {Engine} $
 * @param {Order} order
 * @returns {Promise<string | undefined>} why not
 */
async function obey($, { order, key, decision, chat, text }) {
  if (order === "wake") {
    return chat === (await $.session.id()) ? (await $.prompt.submit({ text, asUser: true })).drop : "another chat";
  }
  const request = requests.get(key);
  if (request && text) {
    // Words beside a yes enter the running turn, once the approved call is over.
    const keep = () => tell($, { type: "dropped", text });
    $.prompt.submit({ text, asUser: true, wait: false }).then((/** @type {any} */ sent) => sent.drop && keep(), keep);
  }
  request?.settle(decision);
  return request ? undefined : "the dialog is over";
}

/**
 * Ends the request for a call that has run, in case the session went on waiting for another meanwhile.
 * @param {{tool_name: string, tool_input: object}} call
 */
function settleCall({ tool_name, tool_input }) {
  for (const { tool, input, settle } of requests.values()) {
    if (tool === tool_name && JSON.stringify(input) === JSON.stringify(tool_input)) settle();
  }
}

/** @param {(event: string, hook: Hook) => void} on */
export const register = (on) => {
  on("session.start", async ($, event, next) => {
    const started = await next(event);
    isInteractive = event.isInteractive;
    if (isInteractive && !relay) await start($).catch(() => {});
    return started;
  });

  on("classic.SessionStart", ($, event, next) => {
    tell($, { type: "start", chat: event.session_id, name: event.session_title });
    return next(event);
  });

  on("turn.start", async ($, event, next) => {
    if (isInteractive && !relay) await start($).catch(() => {});
    if (!event.agentId) tell($, { type: "begin", prompt: event.text });
    return next(event);
  });

  on("classic.StopFailure", ($, event, next) => {
    if (!event.agent_id) tell($, { type: "error", error: event.last_assistant_message ?? event.error });
    return next(event);
  });

  on("turn.complete", ($, event, next) => {
    if (!event.agentId) tell($, { type: "finish", answer: event.isAborted ? "" : event.answer });
    return next(event);
  });

  on("session.state", ($, event, next) => {
    isWaiting = event.status === "waiting"; // this may come before the dialog's request, or after it
    for (const request of requests.values()) {
      if (isWaiting) request.isRaised = true;
      else if (request.isRaised || event.status === "idle") request.settle();
    }
    tell($, { type: "state", waiting_for: event.waitingFor ?? null });
    return next(event);
  });

  // Not `tool.call` or `tool.run`: a hook on those changes how Claude Code runs some tools.
  on("classic.PreToolUse", ($, event, next) => {
    const { command, file_path, pattern, url, description } = event;
    tell($, { type: "tool", tool: event.tool, input: { command, file_path, pattern, url, description } });
    return next(event);
  });

  on("classic.PostToolUse", (_$, event, next) => {
    settleCall(event);
    return next(event);
  });

  on("classic.PermissionRequest", async ($, event, next) => {
    const theirs = await next(event);
    if (!relay || theirs?.decision) return theirs;
    // A subagent's dialog opens only once this hook has returned, so the inbox only tells of it.
    const [key, is_held] = [++lastKey, !event.agent_id];
    /** @type {Promise<object | undefined>} */
    const decided = new Promise((resolve) => {
      /** @param {object} [decision] */
      function settle(decision) {
        if (requests.delete(key) && !decision) tell($, { type: "settled", key });
        resolve(decision);
      }
      requests.set(key, { tool: event.tool_name, input: event.tool_input, isRaised: isWaiting && is_held, settle });
      if (is_held) next.signal.addEventListener("abort", () => settle());
    });
    tell($, { type: "request", key, request: event, is_held });
    if (!is_held) return theirs;
    // A hook may wait for long only within a call of its own. This child does nothing but stay open.
    const { token } = await $.process.open({ argv: [COMMAND[0], "-I", "-S", "-c", "input()"] });
    const decision = await Promise.race([
      decided,
      $.process.read({ token }).then(
        () => undefined,
        () => undefined,
      ),
    ]);
    requests.get(key)?.settle();
    $.process.close({ token }).catch(() => {});
    return decision ? { ...theirs, decision } : theirs;
  });
};
