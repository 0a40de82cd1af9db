// A box for maths, with a typeset preview of how it is read.
import { enhance } from "../enhance.js";
import { request } from "../http.js";
import { clickableSymbols } from "./symbols.js";

const DELAY = 200;
const RETRY_DELAY = 5000;
const CONTEXT = 24; // characters shown on each side of a fault

const element = (tag, className, textContent) =>
  Object.assign(document.createElement(tag), { className, textContent });

function fault(text, { message, position }) {
  const nodes = [element("span", "fault", message)];
  if (position === null) return nodes;
  const characters = [...text]; // as the server counts them
  const slice = (from, to) => characters.slice(Math.max(from, 0), to).join("");
  const place = element("code", "", "");
  place.append(
    slice(position - CONTEXT, position),
    element("mark", "", characters[position]?.trim() || "␣"),
    slice(position + 1, position + CONTEXT),
  );
  return [...nodes, place];
}

/** Shows in the field's `.reading` how the server reads what `typed` gives. */
export function previewer(root, readUrl, typed) {
  const reading = root.querySelector(".reading");
  const read = typeof readUrl === "function" ? readUrl : (answers) => request("POST", readUrl, { answers });
  let timer;

  async function preview() {
    clearTimeout(timer);
    const text = typed();
    if (!text.trim()) return reading.replaceChildren();
    const result = await read({ [root.dataset.part]: text })
      .then(async (response) => (await response.json())[root.dataset.part])
      .catch(() => null);
    if (text !== typed()) return;
    if (!result) {
      timer = setTimeout(preview, RETRY_DELAY);
      return reading.replaceChildren("The preview is not available just now.");
    }
    const nodes = ["We read this as", element("span", "math", `\\displaystyle ${result.latex}`)];
    reading.replaceChildren(...(result.message ? fault(text, result) : nodes));
    await enhance(reading);
  }

  function soon() {
    clearTimeout(timer);
    timer = setTimeout(preview, DELAY);
  }

  return { now: preview, soon };
}

export function typedField(root, onChange, readUrl) {
  const input = root.querySelector(".typed");
  const preview = previewer(root, readUrl, () => input.value);

  input.addEventListener("input", () => {
    preview.soon();
    onChange();
  });

  clickableSymbols(
    root,
    () => [input.value.slice(0, input.selectionStart), input.value.slice(input.selectionStart, input.selectionEnd)],
    (text, cursor) => {
      const start = input.selectionStart;
      input.setRangeText(text);
      input.setSelectionRange(start + cursor, start + cursor);
      input.focus();
      input.dispatchEvent(new Event("input"));
    },
  );

  return {
    get value() {
      return input.value;
    },
    set value(text) {
      input.value = text;
      preview.now();
    },
  };
}
