// The reply box: text, comments and images of one draft, and the buttons that send it.
import { call } from "./api.js";
import { canned } from "./canned.js";
import { attempt, button, el, isMac, redrawing, setText, toast } from "./dom.js";
import { _ } from "./i18n.js";
import { thumbnail } from "./pictures.js";

const GUARD_MS = 300; // a key or a click that was meant for what was here before must not send

/** `setActions` names what the buttons do now: `{item, take(action, reply), onSent}`. */
export function composer(draft, signal, onChange = () => {}) {
  let actions, isSending, guard;

  const box = el("textarea.reply", { rows: 2, ariaLabel: _("Reply"), oninput: () => draft.edit({ text: box.value }) });
  const [comments, pictures, state, sendLabel] = [el(".comments"), el(".pictures"), el("span.state"), el("span")];
  const picker = el("input", { type: "file", accept: "image/*", multiple: true, hidden: true });
  const send = button("primary.send", [sendLabel, el("kbd", isMac ? "⌘↵" : "Ctrl+Enter")], () => submit("send"));
  const done = button("plain", _("End turn"), () => submit("done"), { title: _("Tell the agent to end its turn") });
  const attach = button("quiet.attach", _("Attach"), () => picker.click());
  const shortcuts = canned(box, async (text, { send, replace }) => {
    if (send && (isSending || guard)) return;
    if (send && (await sending(() => sendAlone(text)).catch(unlessOffline))) return;
    draft.edit({ text: replace || !box.value.trim() ? text : box.value.trimEnd() + "\n" + text });
    focus();
  });
  const unlessOffline = (error) => (error.code === "offline" ? toast(error.message, "problem") : Promise.reject(error));

  async function sendAlone(text) {
    await draft.flush();
    return call("POST", "quick-reply", { target: draft.target, action: actions.item.send, text });
  }

  async function submit(kind) {
    const action = kind === "done" ? "end_turn" : actions?.item.send;
    if (!actions?.item.actions[action] || isSending || guard || (kind === "send" && draft.isEmpty)) return;
    await sending(() => draft.send((reply) => actions.take(action, reply)));
  }

  async function sending(work) {
    isSending = box.readOnly = true;
    try {
      await shortcuts.settled();
      const outcome = await work();
      if (outcome) toast(outcome);
      if (outcome) actions.onSent?.();
      return outcome;
    } finally {
      isSending = box.readOnly = false;
    }
  }

  const without = (name, index) => draft.edit({ [name]: draft.value[name].toSpliced(index, 1) });
  const remover = (name, index) => button("remove", "×", () => without(name, index), { ariaLabel: _("Remove") });
  const drawComments = redrawing(comments, (quotes) =>
    quotes.map(([place, quote], index) => {
      const oninput = ({ target }) =>
        draft.edit({ comments: draft.value.comments.with(index, { quote, text: target.value, place }) });
      const text = el("textarea", { rows: 1, placeholder: _("Your comment"), oninput });
      return el(".comment", el("q", place && el("b", place), quote), text, remover("comments", index));
    }),
  );
  const drawPictures = redrawing(pictures, (images, uploads) => [
    images.map((picture, index) => el(".picture", thumbnail(picture.files, picture.name), remover("images", index))),
    uploads.map((name) => el(".thumbnail.uploading", name)),
  ]);

  function sync() {
    const { text, images } = draft.value;
    setText(box, text);
    drawComments(draft.value.comments.map(({ place, quote }) => [place, quote]));
    comments.querySelectorAll("textarea").forEach((field, index) => {
      setText(field, draft.value.comments[index].text);
    });
    drawPictures(
      images,
      draft.uploads.map((file) => file.name),
    );
    const { failure } = draft;
    const kept = failure?.code === "offline" && draft.isKept ? _("Kept in this browser") : failure?.message;
    state.textContent = draft.isEmpty ? "" : (kept ?? _("Draft saved"));
    state.classList.toggle("warning", Boolean(failure));
    send.disabled = draft.isEmpty || Boolean(guard);
    done.disabled = Boolean(guard);
    onChange(Boolean(guard));
  }

  function startGuard() {
    clearTimeout(guard);
    guard = setTimeout(() => {
      guard = null;
      sync();
    }, GUARD_MS);
    sync();
  }

  function focus() {
    if (!matchMedia("(pointer: fine)").matches) return; // a phone's keyboard would cover the question
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }

  function take(event, files) {
    if (!files.length) return;
    event.preventDefault();
    for (const file of files) draft.attach(file);
  }

  picker.onchange = (event) => {
    take(event, [...picker.files]);
    picker.value = "";
  };
  const on = (type, handler) => document.addEventListener(type, handler, { signal });
  on("paste", (event) => {
    // Office programs put a picture of the copied text beside the text.
    const { types, files } = event.clipboardData;
    if (!(types.includes("text/plain") && types.includes("text/html"))) take(event, files);
  });
  on("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  on("drop", (event) => take(event, event.dataTransfer.files));
  on(
    "keydown",
    attempt(async (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing || event.repeat) return;
      if (event.target.closest(".sidebar, .note")) return;
      event.preventDefault();
      await submit(event.shiftKey ? "done" : "send");
    }),
  );
  on("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
    // After a click on an option or in the message, letters still belong in the box.
    const isLetter = /^\S$/u.test(key) && !(ctrlKey || metaKey || altKey);
    if (isLetter && !target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) focus();
  });
  draft.onchange = sync;
  draft.onrefused = (error) => toast(error.message, "problem");
  signal.addEventListener("abort", () => draft.onchange === sync && (draft.onchange = () => {}));

  const written = el(".written", comments, box, pictures);
  return {
    elements: [
      el(".composer", shortcuts.menu, written, el(".buttons", attach, picker, state, done, send)),
      shortcuts.chips,
    ],
    focus,
    setPreferences: shortcuts.update,
    setActions(given) {
      const { item } = given;
      if (item.send !== actions?.item.send) startGuard();
      actions = given;
      sendLabel.textContent = item.actions[item.send];
      box.placeholder = item.placeholder;
      done.hidden = !item.actions.end_turn;
      shortcuts.chips.hidden = !item.has_quick_replies;
    },
    addText(text) {
      draft.edit({ text: [draft.value.text, text].filter(Boolean).join("\n") });
      focus();
    },
    addComment(comment) {
      draft.edit({ comments: [...draft.value.comments, comment] });
      comments.lastChild.querySelector("textarea").focus();
    },
  };
}
