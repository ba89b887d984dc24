// The files that a question lists: collapsed, and loaded when opened.
import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { _ } from "./i18n.js";
import { showHtml } from "./message.js";

export function fileList(questionId, paths) {
  return (
    paths.length > 0 &&
    el(
      ".files",
      paths.map((path, index) => file(`questions/${questionId}/files/${index}`, path)),
    )
  );
}

function file(address, path) {
  const remark = el("span.remark");
  const body = el(".body");
  const details = el("details.file", el("summary", el("span.path", path), remark), body);
  details.dataset.path = path;
  details.ontoggle = async () => {
    if (!details.open) return fill(body);
    remark.textContent = _("Loading…");
    const shown = await get(address).catch((error) => ({ remark: error.message }));
    remark.textContent = shown.remark;
    if (shown.picture) fill(body, el("img", { src: shown.picture, alt: path }));
    else showHtml(body, shown.html ?? "");
  };
  return details;
}
