// A project: the notes that wait for its agent's next call, and the box for another.
import { call, get, withQuery } from "../api.js";
import { composer } from "../composer.js";
import { button, el, facts, fill, header, redrawing, select, serialised } from "../dom.js";
import { draftOf } from "../draft.js";
import { _ } from "../i18n.js";
import { gallery } from "../pictures.js";
import { supervision } from "../supervision.js";

const editsByProject = new Map(); // each by note, so that a redrawn list keeps what is being typed

export async function projectView(project, page, signal) {
  const draft = draftOf(project);
  const supervising = supervision(project, null, draft, signal);
  const reply = composer(draft, signal);
  const [title, list, addressee] = [el(".title"), el(".scroller"), el(".addressee")];
  const edits = editsByProject.get(project) ?? new Map();
  editsByProject.set(project, edits);
  let recipient = null;

  const empty = button("quiet", _("Empty the queue"), async () => {
    if (confirm(_("Delete all queued notes of this project?"))) await call("DELETE", withQuery("notes", { project }));
  });
  const drawTitle = redrawing(title, (name, labels) => [
    el("i.dot." + (labels.length ? "working" : "offline")),
    el("h1", { title: project }, name),
    el("span.facts", facts(...labels) || _("Offline")),
  ]);
  const drawList = redrawing(list, (queued, sent, agents) => [
    queued.length === 0 && el("p.hint", _("A note goes out once, with the agent's next call.")),
    queued.length > 0 && el("h2", _("Queued")),
    queued.map((note, index) => queuedNote(note, index, agents, edits)),
    sent.length > 0 && el("h2", _("Handed to the client")),
    sent.map((note) =>
      card(
        note,
        "",
        button("quiet", _("Send again"), () => call("POST", `notes/${note.id}/again`)),
      ),
    ),
  ]);
  const drawAddressee = redrawing(addressee, (agents) => {
    if (!agents.some((agent) => agent.id === recipient)) recipient = null;
    const choices = [["", _("Decide later")], ...agents.map((agent) => [agent.id, agent.label])];
    return (
      agents.length > 1 &&
      el(
        "label",
        _("For"),
        select(_("For"), choices, recipient ?? "", (id) => (recipient = id || null)),
      )
    );
  });

  const refresh = serialised(async () => {
    const { stamp } = draft;
    const board = await get("notes", { project });
    drawTitle(
      board.name,
      board.agents.map((agent) => agent.label),
    );
    drawList(board.queued, board.sent, board.agents);
    drawAddressee(board.agents);
    empty.hidden = !board.queued.length;
    draft.offer(board.draft, stamp);
    if (signal.aborted) return;
    reply.setActions({
      item: board.item,
      take: (action, written) => call("POST", "notes", { project, reply: written, agent: recipient }),
    });
    if (!document.hidden) call("POST", "notes/seen", { project }).catch(() => {}); // the next snapshot tries again
    for (const [id, text] of edits) {
      if (board.queued.some((note) => note.id === id)) continue;
      edits.delete(id); // it went out while it was being edited, so the new words become the next note
      draft.edit({ text: [draft.value.text, text].filter(Boolean).join("\n\n") });
    }
  });
  await refresh();
  signal.throwIfAborted();

  const history = el("a.quiet", { href: "#history?" + new URLSearchParams({ project }) }, _("History"));
  return {
    target: project,
    elements: [header(title, empty, history), list, el(".dock", supervising.element, addressee, reply.elements)],
    focus: reply.focus,
    setPreferences: reply.setPreferences,
    refresh: () => Promise.all([refresh(), supervising.refresh()]),
  };
}

function card(note, remark, ...buttons) {
  const bar = el(".buttons", el("span.facts", facts(note.when, remark)), buttons);
  return el(".note", note.quote && el("q", note.quote), el("p", note.text), gallery(note.images), bar);
}

function queuedNote(note, index, agents, edits) {
  const address = "notes/" + note.id;
  const confirmFor = (label, agent) => button("plain", label, () => call("POST", address + "/confirm", { agent }));
  const recipients = agents.map((agent) => confirmFor(_("Send to {agent}", { agent: agent.label }), agent.id));
  const addressed = agents.length > 1 && agents.find((agent) => agent.id === note.recipient)?.label;
  const shown = card(
    note,
    note.held ? _("A note needs your confirmation") : addressed,
    note.held && (recipients.length ? recipients : confirmFor(_("Send to the next agent"), null)),
    index > 0 && button("quiet", _("Move to the top"), () => call("POST", address + "/pin")),
    button("quiet", _("Edit"), () => edit().focus()),
    button("quiet", _("Delete"), () => call("DELETE", address)),
  );
  shown.classList.toggle("held", note.held);

  function edit() {
    const before = [...shown.children];
    const field = el("textarea.own-words", { value: edits.get(note.id) ?? note.text, ariaLabel: _("Edit") });
    field.oninput = () => edits.set(note.id, field.value);
    const cancel = () => {
      edits.delete(note.id);
      fill(shown, before);
    };
    const save = async () => {
      await call("PATCH", address, { text: field.value });
      cancel();
    };
    fill(
      shown,
      field,
      el(".buttons", el("span.facts"), button("quiet", _("Cancel"), cancel), button("primary", _("Save"), save)),
    );
    return field;
  }
  if (edits.has(note.id) && edits.get(note.id) !== note.text) edit();
  return shown;
}
