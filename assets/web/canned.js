// Quick replies and toggles under the reply box, and the search through saved prompts that `/` starts.
import { call } from "./api.js";
import { attempt, button, el, fill, redrawing } from "./dom.js";

/** `use(text, {send})` puts a text in the reply. */
export function canned(box, use) {
  const chips = el(".chips");
  const menu = el(".prompt-menu", { role: "listbox" });
  let saved = [],
    matches = [],
    chosen = 0;

  function take(item, isSearch) {
    call("POST", "uses", { text: item.text }).catch(() => {}); // only a count
    close();
    return use(item.text, { send: item.send && !isSearch, replace: isSearch });
  }

  function close() {
    matches = [];
    fill(menu);
  }

  function draw() {
    const entry = (item, index) =>
      button("entry", [item.name && el("b", item.name), el("span", item.text)], () => take(item, true), {
        role: "option",
        ariaSelected: index === chosen,
      });
    fill(menu, matches.map(entry));
    menu.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  box.addEventListener("input", () => {
    const words = box.value.match(/^\/(.*)$/)?.[1].toLowerCase();
    matches =
      words === undefined
        ? []
        : saved.filter((item) => `${item.name ?? ""} ${item.text}`.toLowerCase().includes(words));
    chosen = 0;
    draw();
  });
  box.addEventListener("keydown", (event) => {
    if (!matches.length || event.isComposing || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      chosen = (chosen + step + matches.length) % matches.length;
      draw();
    } else if (event.key === "Enter") take(matches[chosen], true);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });

  let switching = Promise.resolve();
  const toggle = ({ label, text, on }) => {
    const save = attempt(async () => {
      await call("PUT", "toggles", { text, on: input.checked }).catch((error) => {
        input.checked = on;
        throw error;
      });
    });
    const input = el("input", { type: "checkbox", checked: on, onchange: () => (switching = save()) });
    return el("label.toggle", { title: text }, input, label);
  };
  const drawChips = redrawing(chips, (quick, toggles) => [
    quick.map((item) => button("chip", item.text, () => take(item, false), { title: item.text })),
    el(".toggles", toggles.map(toggle)),
  ]);

  return {
    chips,
    menu,
    settled: () => switching, // the server appends the toggles' lines, so it must know of the last switch
    update({ quick, prompts, toggles }) {
      saved = [...prompts, ...quick];
      drawChips(quick, toggles);
    },
  };
}
