// Selecting a passage or some lines offers to comment on them.
import { button } from "./dom.js";
import { _ } from "./i18n.js";

export function commentButton(area, signal, onComment) {
  let quoted;
  const offer = button("primary.comment-offer", _("Comment"), () => {
    getSelection().removeAllRanges();
    onComment(quoted);
  });
  offer.hidden = true;
  offer.onpointerdown = (event) => event.preventDefault(); // a press would end the selection
  function follow() {
    const selection = getSelection();
    const range = selection.isCollapsed ? null : selection.getRangeAt(0);
    offer.hidden = !(range && area.contains(range.commonAncestorContainer) && String(selection).trim());
    if (offer.hidden) return;
    quoted = quoteOf(selection, range);
    const [box, bounds] = [range.getBoundingClientRect(), area.getBoundingClientRect()];
    offer.style.top = Math.max(bounds.top, Math.min(box.bottom + 8, bounds.bottom - 44)) + "px";
    offer.style.left = Math.max(bounds.left + 8, Math.min(box.right - 48, bounds.right - 120)) + "px";
  }
  document.addEventListener("selectionchange", follow, { signal });
  area.addEventListener("scroll", follow);
  return offer;
}

function quoteOf(selection, range) {
  const inside = range.commonAncestorContainer;
  const file = (inside.closest ? inside : inside.parentElement).closest(".file");
  const lines = [...(file?.querySelectorAll(".line") ?? [])].filter((line) => range.intersectsNode(line));
  if (lines.length > 1 && range.endOffset === 0 && lines.at(-1).contains(range.endContainer)) lines.pop();
  if (!lines.length) return { quote: String(selection).trim(), text: "", place: file?.dataset.path ?? "" };
  // A removed line has its number in the old version, so it counts only when nothing else is selected.
  const numbered = lines.filter((line) => line.dataset.line !== "0");
  const present = numbered.filter((line) => !line.classList.contains("removed"));
  const numbers = (present.length ? present : numbered).map((line) => line.dataset.line);
  const span = [...new Set([numbers[0], numbers.at(-1)])].join("-");
  const quote = lines
    .map((line) => line.textContent)
    .join("")
    .slice(0, -1);
  return { quote, text: "", place: span ? `${file.dataset.path}:${span}` : file.dataset.path };
}
