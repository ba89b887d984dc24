// The stream of snapshots, kept up for as long as the page is open.
import { request } from "./api.js";

const RETRY_MS = 700;
const SILENCE_MS = 35000; // the server writes at least every 15 s, so this is a dead tunnel

/** `onState` gets "online", "offline" or "refused", and the text of a problem with the inbox. */
export function connect(onSnapshot, onState) {
  let stream, startedAt;

  async function start() {
    if (stream) return;
    const own = (stream = new AbortController());
    tabs.postMessage((startedAt = Date.now() + Math.random())); // tabs that start together must not tie
    while (!own.signal.aborted) {
      const failure = await listen(own.signal, onSnapshot, onState).catch((error) => error);
      if (own.signal.aborted) return;
      onState(failure?.code === "invalid_api_key" ? "refused" : "offline");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  // A browser keeps six connections to a server for all its tabs, so a hidden tab leaves the stream to a newer one.
  const tabs = new BroadcastChannel("stream");
  tabs.onmessage = ({ data }) => {
    if (data === "closed") return start();
    if (document.hidden && data > startedAt) stop();
  };
  function stop() {
    stream?.abort();
    stream = null;
  }
  addEventListener("pagehide", () => {
    if (stream) tabs.postMessage("closed");
    stop();
  });
  addEventListener("pageshow", start);
  document.addEventListener("visibilitychange", () => document.hidden || start());
  start();
}

async function listen(stopped, onSnapshot, onState) {
  const silence = new AbortController();
  let timer,
    pending = "";
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
  };
  watch();
  const response = await request("GET", "events", { signal: AbortSignal.any([stopped, silence.signal]) });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; !(chunk = await reader.read()).done; watch()) {
    const events = (pending + chunk.value).split("\n\n");
    pending = events.pop();
    const newest = events.findLast((event) => !event.startsWith(":"));
    if (!newest) continue;
    const data = JSON.parse(newest.slice(newest.indexOf("data: ") + "data: ".length));
    const isProblem = newest.startsWith("event: problem");
    onState("online", isProblem ? data : "");
    if (!isProblem) queueMicrotask(() => onSnapshot(data)); // a fault in drawing is no lost connection
  }
}
