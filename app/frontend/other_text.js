// A second text for a part, shown under its box.
import { split } from "./fields/gaps.js";

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/** Options are known by ids that mean nothing to a student. */
function readable(field, text) {
  if (field.querySelector("[data-gap]")) return element("ol", {}, ...[...split(text)].map(([id, given]) => inGap(field, id, given)));
  if (!["choice", "order"].includes(field.dataset.kind)) return element("pre", { tabIndex: 0 }, text);
  const option = (id) => field.querySelector(`[value="${CSS.escape(id)}"] + span, [data-id="${CSS.escape(id)}"] > span`);
  const items = text.match(/[^\s,]+/g) ?? [];
  return element("ul", {}, ...items.map((id) => element("li", {}, ...(option(id)?.cloneNode(true).childNodes ?? [id]))));
}

function inGap(field, id, given) {
  const options = [...field.querySelectorAll(`[data-gap="${id}"] [value]`)].filter(({ value }) => value && given.split(/[\s,]+/).includes(value));
  return element("li", { value: id }, options.map((option) => (option.closest("label") ?? option).innerText || option.text).join("; ") || given);
}

/** `actions` has a function for each button, by its name. */
export function showOtherText(field, title, text, actions) {
  const buttons = Object.entries(actions).map(([name, onclick]) => element("button", { onclick }, name));
  const panel = element("div", { className: "other-text", role: "group", ariaLabel: title });
  panel.append(element("strong", {}, title), readable(field, text), element("p", {}, ...buttons));
  field.after(panel);
  if (field.contains(document.activeElement)) panel.scrollIntoView({ block: "nearest" });
  return panel;
}
