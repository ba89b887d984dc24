// A question's options, and its `questions`. Nothing is ticked but what the draft holds.
import { el, isMac } from "./dom.js";
import { _ } from "./i18n.js";

const SHORTCUTS = 9;

export function choices({ options, prompts, approvals }, draft) {
  const inputs = [];
  const syncs = [];

  function row({ label, description, recommended }, index, multiple, ticked, save) {
    const input = el("input", { type: multiple ? "checkbox" : "radio" });
    // On click, not on change: a second click takes a single choice back.
    input.onclick = () => {
      const others = multiple ? ticked().filter((each) => each !== index) : [];
      save(ticked().includes(index) ? others : [...others, index].sort((one, other) => one - other));
    };
    const number = inputs.push(input);
    syncs.push(() => (input.checked = ticked().includes(index)));
    const words = el(
      "span.words",
      el("span", label),
      recommended && el("em", _("Recommended")),
      description && el("small", description),
    );
    return el("label.option", input, words, number <= SHORTCUTS && el("kbd", (isMac ? "⌃" : "Alt+") + number));
  }

  function prompt({ question, options, multiple }, position) {
    const choiceAt = (index) => draft.value.choices[index] ?? { ticked: [], text: "" };
    const change = (changes) =>
      draft.edit({
        choices: prompts.map((each, index) => ({ ...choiceAt(index), ...(index === position && changes) })),
      });
    const placeholder = options.length ? _("Or in your own words") : _("Your answer");
    const text = el("textarea.own-words", {
      rows: 1,
      placeholder,
      ariaLabel: question,
      oninput: () => change({ text: text.value }),
    });
    syncs.push(() => text.value === choiceAt(position).text || (text.value = choiceAt(position).text));
    const rows = options.map((option, index) =>
      row(
        option,
        index,
        multiple,
        () => choiceAt(position).ticked,
        (ticked) => change({ ticked }),
      ),
    );
    return el("section", { role: "group", ariaLabel: question }, el("h3", question), rows, text);
  }

  const plain = options.map((label, index) =>
    row(
      { label },
      index,
      !approvals,
      () => draft.value.ticked,
      (ticked) => draft.edit({ ticked }),
    ),
  );
  return {
    element: el(".choices", plain, prompts.map(prompt)),
    sync: () => syncs.forEach((sync) => sync()),
    onKey(event) {
      // On a Mac, Option and a digit types a character. AltGr arrives as Ctrl and Alt.
      const isShortcut = isMac ? event.ctrlKey && !event.altKey : event.altKey && !event.ctrlKey;
      const input = isShortcut && inputs[event.code.match(/^Digit([1-9])$/)?.[1] - 1];
      if (!input || !input.checkVisibility()) return;
      event.preventDefault();
      input.click();
      input.parentElement.scrollIntoView({ block: "nearest" });
    },
  };
}
