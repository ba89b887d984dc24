// The list of questions and projects, and the state of the connection.
import { call } from "./api.js";
import { button, el, facts } from "./dom.js";
import { _ } from "./i18n.js";

export const linkTo = ({ target }) =>
  typeof target === "number" ? "#question?" + target : "#project?" + encodeURIComponent(target);

export function sidebar() {
  const list = el("nav");
  const status = el("span.connection", { role: "status" });
  const search = el("a.search", { href: "#history" }, _("Search history"));
  const footer = el(
    "footer",
    el("a.quiet", { href: "#settings" }, _("Settings")),
    el("a.quiet", { href: "#log" }, _("Log")),
    status,
  );
  const clear = button("quiet", _("Clear"), () => call("DELETE", "finished"));
  // Elements are kept and changed in place: one that was replaced between press and release would lose its click.
  let kept = new Map();

  function draw({ groups, rows }, current) {
    const before = kept;
    kept = new Map();
    const keep = (key, make) => kept.set(key, before.get(key) ?? make()).get(key);
    for (const [group, title] of Object.entries(groups)) {
      const members = rows.filter((row) => row.group === group);
      if (!members.length) continue;
      const heading = keep(group, () => el("h2", el("span"), group === "finished" && clear));
      write(heading.firstChild, facts(title, group === "waiting" && members.length));
      for (const row of members)
        update(
          keep(linkTo(row), () => entry(row)),
          row,
          row.target === current,
        );
    }
    for (const [key, element] of before) if (!kept.has(key)) element.remove();
    [...kept.values()].forEach(
      (element, index) => list.children[index] === element || list.insertBefore(element, list.children[index]),
    );
  }

  function showConnection(isOnline) {
    status.classList.toggle("online", isOnline);
    write(status, isOnline ? _("Connected") : _("Reconnecting…"));
  }

  return { element: el("aside.sidebar", search, list, footer), draw, showConnection };
}

function entry(row) {
  return el(
    "a.row",
    { href: linkTo(row) },
    el(".top", el("i"), el("b"), el("span.facts"), el("span.unread")),
    el(".line"),
  );
}

function update(element, row, isCurrent) {
  const [dot, name, details, unread] = element.firstChild.children;
  element.ariaCurrent = isCurrent;
  dot.className = "dot " + row.group;
  write(name, row.name);
  write(details, facts(row.who, row.age));
  write(unread, row.unread ? String(row.unread) : "");
  write(element.lastChild, row.line);
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
