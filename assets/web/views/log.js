// The log, newest first.
import { get } from "../api.js";
import { attempt, el, header, redrawing, select, serialised } from "../dom.js";
import { _ } from "../i18n.js";

export async function logView() {
  const filter = { level: "debug", search: "" };
  const list = el(".scroller.log");
  const entry = ({ time, level, process, text }) =>
    el(".entry." + level, el("time", time), el("b", level), el("span.process", process), el("span.text", text));
  const draw = redrawing(list, (lines) => (lines.length ? lines.map(entry) : el("p.hint", _("Nothing found."))));
  const refresh = serialised(async () => draw(await get("log", filter)));
  const change = attempt((changes) => {
    Object.assign(filter, changes);
    return refresh();
  });
  await refresh();

  const search = el("input", {
    type: "search",
    placeholder: _("Search the log"),
    oninput: () => change({ search: search.value }),
  });
  const levels = [
    ["debug", _("Everything")],
    ["info", _("Information and worse")],
    ["warning", _("Warnings and errors")],
    ["error", _("Errors")],
  ];
  const filters = el(
    ".filters",
    search,
    select(_("Level"), levels, filter.level, (level) => change({ level })),
  );
  return { elements: [header(el(".title", el("h1", _("Log")))), filters, list], refresh };
}
