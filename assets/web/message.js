// The server's HTML for a message or a file, made ready for the page.
import { attempt, button, copy, el, rendered } from "./dom.js";
import { _ } from "./i18n.js";

const CHUNK = 100;

export function showHtml(container, html) {
  const content = rendered(html);
  for (const figure of content.querySelectorAll("figure.code")) {
    const lines = figure.querySelector("pre");
    figure.firstChild.append(button("quiet", _("Copy"), () => copy(lines.textContent.slice(0, -1))));
    inChunks(lines);
  }
  for (const table of content.querySelectorAll("table")) {
    const frame = el(".table");
    table.replaceWith(frame);
    frame.append(table);
  }
  inChunks(content);
  container.replaceChildren(content);
  // The editor is on the server's machine, and the page runs no command there.
  container.onclick = attempt(({ target }) => {
    const place = target.closest("a.place")?.dataset.place;
    return place && copy(place);
  });
}

/** The browser then lays out only the chunks that are on screen. */
function inChunks(parent) {
  if (parent.childElementCount <= 2 * CHUNK) return;
  const chunks = [];
  while (parent.firstElementChild) {
    const chunk = el(".chunk");
    for (let count = 0; count < CHUNK && parent.firstElementChild; count++) chunk.append(parent.firstElementChild);
    chunks.push(chunk);
  }
  parent.replaceChildren(...chunks);
}
