// @ts-check
// A conversation's earlier exchanges, in short, above what is on show.
import { call, get } from "./api.js";
import { button, el, redrawing } from "./dom.js";
import { _ } from "./i18n.js";
import { gallery } from "./pictures.js";

/**
 * @typedef {{words: string, images: string[], remark: string, by_person: boolean}} Said
 * @typedef {{question: number, asks: string, when: string, said: Said[], may_reuse: boolean}} Turn
 * @typedef {{turns: Turn[], earlier: string, later: string}} Thread
 */

const STEP = 20;

/**
 * The thread before a question. `refresh` follows the server, and `later` links to what came after the question.
 * @param {string} conversation
 * @param {(text: string) => void} reuse puts an earlier reply into the box
 */
export function thread(conversation, reuse) {
  const [element, later] = [el(".thread"), el("a.earlier.later", { href: `#conversation?${conversation}` })];
  /** @type {number | null} */
  let before = null;
  let count = 0;

  async function refresh() {
    if (before) draw(await get(`conversations/${conversation}/thread`, { before, count }));
  }

  function showMore() {
    count += STEP;
    return refresh();
  }

  const drawTurns = redrawing(element, (/** @type {Turn[]} */ turns, /** @type {string} */ earlier) => [
    earlier && button("quiet.earlier", earlier, showMore),
    turns.map((each) => turn(each, reuse)),
  ]);

  /** @param {Thread} given */
  function draw(given) {
    drawTurns(given.turns, given.earlier);
    later.textContent = given.later;
    later.hidden = !given.later;
  }

  /**
   * @param {number} question
   * @param {Thread} first
   */
  function start(question, first) {
    [before, count] = [question, Math.max(count, first.turns.length)];
    draw(first);
  }

  later.hidden = true;
  return { element, later, start, refresh };
}

/**
 * The buttons for one exchange.
 * @param {number} question
 * @param {string} asks
 * @param {((text: string) => void) | null} reuse
 * @param {() => void} [onDeleted]
 */
export function exchangeButtons(question, asks, reuse, onDeleted) {
  async function remove() {
    if (!confirm(_("Delete “{title}” and its reply from history?", { title: asks }))) return;
    await call("DELETE", `questions/${question}`);
    onDeleted?.();
  }
  return [
    reuse && button("quiet", _("Use again"), async () => reuse(await get(`questions/${question}/reusable`))),
    button("quiet", _("Delete"), remove),
  ];
}

/**
 * @param {Turn} given
 * @param {(text: string) => void} reuse
 */
function turn({ question, asks, when, said, may_reuse }, reuse) {
  const link = el("a", { href: `#question?${question}` }, asks, el("time", when));
  return el(
    "section.turn",
    el(".asks", link, exchangeButtons(question, asks || when, may_reuse ? reuse : null)),
    said.map(bubble),
  );
}

/** @param {Said} said */
export function bubble({ words, images, remark, by_person }) {
  return el(
    by_person ? ".bubble.own" : ".bubble",
    remark && el("small", remark),
    words && el("p", words),
    gallery(images),
  );
}

/**
 * Marks the words of a search, and brings the first hit into view. Returns whether there was one.
 * @param {HTMLElement} area
 * @param {string[]} words
 */
export function landOn(area, words) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const [pattern, walker] = [
    new RegExp(escaped.join("|"), "gi"),
    document.createTreeWalker(area, NodeFilter.SHOW_TEXT),
  ];
  /** @type {Range[]} */
  const hits = [];
  for (let node = walker.nextNode(); node && words.length && hits.length < 500; node = walker.nextNode()) {
    if (node.parentElement?.closest(".thread")) continue;
    for (const { index, 0: found } of (node.nodeValue ?? "").matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + found.length);
      hits.push(range);
    }
  }
  CSS.highlights?.set("found", new Highlight(...hits));
  hits[0]?.startContainer.parentElement?.scrollIntoView({ block: "center" });
  return hits.length > 0;
}
