// The server hands over the same catalogue that the window uses.
import { language, messages } from "./catalogue.js";

export { language };

export function _(message, values = {}) {
  return fill(translated(message) ?? message, values);
}

export function ngettext(one, many, count, values = {}) {
  return fill(translated(one) ?? (count === 1 ? one : many), { count, ...values });
}

const translated = (message) => (Object.hasOwn(messages, message) ? messages[message] : undefined);
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
