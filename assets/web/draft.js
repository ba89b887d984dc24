// What the person has written for one question or project. It stays in the browser until the server has it.
import { call } from "./api.js";
import { serialised } from "./dom.js";
import { _ } from "./i18n.js";

const EMPTY = { text: "", ticked: [], choices: [], comments: [], images: [], appended: [] };
const PREFIX = "draft:";
const SAVE_EVERY_MS = 150;
const known = new Map();

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// With the time of asking, since a new inbox counts its questions from 1 again.
const keyOf = (target, askedAt) => PREFIX + JSON.stringify([target, askedAt ?? null]);

export function draftOf(target, askedAt) {
  const key = keyOf(target, askedAt);
  if (!known.has(key)) known.set(key, new Draft(target, key));
  return known.get(key);
}

/** Now that the server answers, hand it whatever was written while it did not. */
export function catchUp(rows) {
  for (const row of rows) if (keyOf(row.target, row.asked_at) in localStorage) draftOf(row.target, row.asked_at);
  for (const draft of known.values()) draft.retry();
}

addEventListener("beforeunload", (event) => {
  if ([...known.values()].some((draft) => draft.uploads.length || !draft.isKept)) event.preventDefault();
});

class Draft {
  value = EMPTY;
  uploads = []; // images that the server has not taken yet
  failure = null;
  isKept = true;
  stamp = 0; // changes whenever a copy that is being fetched may be out of date
  onchange = () => {};
  onrefused = () => {};
  #base = EMPTY; // what the server held when we last heard
  #unsaved = false;
  #writtenHere = false;
  #timer;

  constructor(target, key) {
    Object.assign(this, { target, key });
    if (key in localStorage) {
      [this.value, this.#base] = JSON.parse(localStorage[key]);
      this.#unsaved = this.#writtenHere = true;
    }
  }

  get isEmpty() {
    const { text, ticked, choices, comments, images } = this.value;
    const chosen = choices.some((choice) => choice.ticked.length || choice.text.trim());
    return !(text.trim() || ticked.length || chosen || comments.length || images.length || this.uploads.length);
  }

  edit(changes) {
    this.value = { ...this.value, ...changes };
    this.#unsaved = this.#writtenHere = true;
    this.#changed();
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.#save();
    }, SAVE_EVERY_MS);
  }

  attach(file) {
    this.uploads.push(file);
    this.onchange();
    this.#upload();
  }

  retry() {
    if (this.uploads.length) this.#upload();
    if (this.#unsaved && !this.#timer) this.#save();
  }

  /** The server's copy, fetched when our stamp was `stamp`. `answer` is the words of the question's answer. */
  offer(stored, stamp, answer) {
    if (this.#unsaved) return this.retry();
    if (stamp !== this.stamp || same(stored, this.value)) return;
    this.#base = stored;
    // Another surface answered, which empties the shared draft. What was written here and did not go out stays.
    if (same(stored, EMPTY) && answer && this.#writtenHere && !answer.includes(this.value.text.trim())) {
      this.edit({});
      this.#writtenHere = false; // once: if the person then clears it elsewhere, they mean it
      return;
    }
    this.value = stored;
    this.#writtenHere = false;
    this.onchange();
  }

  /** Wait until the server has all of it. */
  async flush() {
    const wanted = this.value.images.length + this.uploads.length;
    await this.#upload();
    const seen = this.value;
    await this.#save();
    if (this.failure) throw this.failure;
    if (seen.images.length < wanted) throw new Error(_("An image could not be attached, so nothing was sent."));
    if (this.value !== seen) throw new Error(_("The draft has changed meanwhile. Check it, and send again."));
  }

  /** `deliver` gets the reply. Once it has succeeded, the draft is empty. */
  async send(deliver) {
    await this.flush();
    const sent = this.value;
    await deliver(sent);
    this.#base = EMPTY;
    if (this.value === sent) this.value = EMPTY;
    this.#changed();
  }

  #changed() {
    this.stamp++;
    try {
      this.isKept = true;
      if (this.#unsaved) localStorage[this.key] = JSON.stringify([this.value, this.#base]);
      else delete localStorage[this.key];
    } catch {
      this.isKept = false; // the browser's storage is full
    }
    this.onchange();
  }

  #save = serialised(async () => {
    if (!this.#unsaved) return;
    const draft = this.value;
    try {
      const stored = await call("PUT", "draft", { target: this.target, draft, base: this.#base });
      this.failure = null;
      this.#unsaved = this.value !== draft;
      this.#base = this.#unsaved ? draft : stored;
      if (!this.#unsaved && !same(stored, draft)) this.value = stored;
    } catch (error) {
      this.failure = error;
    }
    this.#changed();
  });

  #upload = serialised(async () => {
    for (let file; (file = this.uploads[0]);) {
      const result = await call("POST", "images?name=" + encodeURIComponent(file.name), file).catch((error) => error);
      this.failure = result.code === "offline" ? result : null;
      if (this.failure) return this.onchange();
      this.uploads.shift();
      if (result instanceof Error) this.onrefused(result);
      else this.edit({ images: [...this.value.images, result] });
      this.onchange();
    }
  });
}
