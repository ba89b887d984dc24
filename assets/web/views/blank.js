// The views that have nothing to show: no question, a failure, or no token.
import { signIn } from "../api.js";
import { attempt, el, header } from "../dom.js";
import { _ } from "../i18n.js";

const centred = (heading, ...rest) =>
  el(".blank", el("img", { src: "static/icon.svg", alt: "" }), el("h2", heading), rest);
const bar = () => header(el(".title", el("h1", "Handraise")));

export function idleView() {
  const hint = el("p", _("When an agent asks, its question appears here."));
  return { elements: [bar(), centred(_("Nothing is waiting for you"), hint)], isSpent: () => true };
}

export function failedView(error, page) {
  const refresh = error.code === "refused" ? undefined : page.reload;
  return { elements: [bar(), centred(error.message)], isSpent: () => true, refresh };
}

export function signInForm(problem) {
  const field = el("input", { type: "password", placeholder: _("Link or token"), autocomplete: "off" });
  const onsubmit = attempt(async (event) => {
    event.preventDefault();
    await signIn(field.value);
    field.value = "";
  });
  const hint = el(
    "p",
    problem,
    " ",
    _("Run handraise open where your agent runs, and follow its link or paste it here."),
  );
  return el(
    ".sign-in",
    centred(_("Sign in"), hint, el("form", { onsubmit }, field, el("button.primary", _("Sign in")))),
  );
}
