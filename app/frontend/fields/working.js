// A derivation, a step to a line. Beside each line is how it was read and, once checked, whether it holds.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, placeholder, WidgetType } from "@codemirror/view";
import katex from "katex";
import { request } from "../http.js";
import { clickableSymbols } from "./symbols.js";

const INTERVAL = 550; // between previews, which keeps a fast typist within the server's limit
const SIGNS = { true: ["✓", "True"], false: ["✗", "False"], follows: ["↳", "Follows from a false line"], unchecked: ["?", "Not checked"] };

const element = (className, textContent = "") => Object.assign(document.createElement("span"), { className, textContent });

class Beside extends WidgetType {
  constructor(line) {
    super();
    this.line = line;
  }

  eq(other) {
    return JSON.stringify(other.line) === JSON.stringify(this.line);
  }

  toDOM() {
    const { status, latex, message, isOld } = this.line;
    const [root, maths] = [element(`beside ${isOld ? "old" : ""}`), element("read")];
    const [sign, ariaLabel] = SIGNS[status] ?? [];
    root.append(sign ? Object.assign(element("sign", sign), { role: "img", ariaLabel }) : element("sign"), maths);
    if (latex) katex.render(`\\displaystyle ${latex}`, maths, { throwOnError: false });
    if (message) root.append(element("why", message));
    return root;
  }
}

/** `read` is the last preview, and `checked` the last check. Each is a list of lines. */
function decorate(doc, { read, checked }) {
  const isUnchanged = ({ number, text }) => number <= doc.lines && doc.line(number).text.trim() === text.trim();
  // A verdict holds while its line, and every line above it, is as it was.
  const edited = checked.find((line) => !isUnchanged(line))?.number ?? Infinity;
  const marks = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { from, to, text } = doc.line(number);
    if (!text.trim()) continue;
    const here = read.find((line) => line.number === number);
    const same = [here, ...read].find((line) => line?.text.trim() === text.trim());
    const verdict = number < edited && checked.find((line) => line.number === number);
    const line = verdict || same || (here && { latex: here.latex, isOld: true });
    if (!line) continue;
    marks.push(Decoration.line({ attributes: { "data-status": line.status ?? "" } }).range(from));
    marks.push(Decoration.widget({ widget: new Beside(line), side: 1 }).range(to));
  }
  return Decoration.set(marks, true);
}

const heard = StateEffect.define();
const news = StateField.define({
  create: () => ({ read: [], checked: [] }),
  update: (known, { effects }) => effects.reduce((known, effect) => (effect.is(heard) ? { ...known, ...effect.value } : known), known),
});

export function workingField(root, onChange, readUrl) {
  const [parent, refusal] = [root.querySelector(".lines"), root.querySelector(".refusal")];
  const { label, find } = parent.dataset;
  let timer = null;
  let askedAt = -Infinity;
  let isSetting = false;

  const view = new EditorView({
    parent,
    extensions: [
      // These belong to the page's buttons, so they must not add a line here.
      keymap.of([{ key: "Mod-Enter", run: () => true, shift: () => true }, ...defaultKeymap, ...historyKeymap]),
      history(),
      lineNumbers(),
      placeholder(`One step to a line, with words if you like. You are looking for ${find}.`),
      news,
      EditorView.decorations.compute(["doc", news], (state) => decorate(state.doc, state.field(news))),
      EditorView.lineWrapping,
      EditorView.cspNonce.of(document.querySelector("script[nonce]").nonce),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: 0 }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (!docChanged) return;
        previewSoon();
        if (!isSetting) onChange();
      }),
    ],
  });

  function previewSoon(interval = INTERVAL) {
    timer ??= setTimeout(preview, askedAt + interval - performance.now());
  }

  async function preview() {
    const text = field.value;
    askedAt = performance.now();
    const result = await request("POST", readUrl, { answers: { [root.dataset.part]: text } })
      .then(async (response) => (await response.json())[root.dataset.part])
      .catch(() => null);
    timer = null;
    if (!result || text !== field.value) previewSoon(result ? INTERVAL : 10 * INTERVAL);
    refusal.textContent = !result ? "The preview is not available just now." : text.trim() && !result.lines.length ? result.message : "";
    if (result) view.dispatch({ effects: heard.of({ read: result.lines }) });
  }

  clickableSymbols(
    root,
    () => {
      const { from, to } = view.state.selection.main;
      return [view.state.sliceDoc(0, from), view.state.sliceDoc(from, to)];
    },
    (insert, cursor) => {
      const { from, to } = view.state.selection.main;
      view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + cursor }, scrollIntoView: true });
      view.focus();
    },
  );

  const field = {
    get value() {
      return view.state.doc.toString();
    },
    set value(insert) {
      if (insert === field.value) return;
      isSetting = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
      isSetting = false;
    },
    /** Takes the lines' verdicts from a part's feedback, or clears them. */
    checked(feedback) {
      const lines = [...(feedback?.querySelectorAll(":scope > .worked > li") ?? [])];
      view.dispatch({ effects: heard.of({ checked: lines.map(({ value, dataset }) => ({ ...dataset, number: value })) }) });
    },
  };
  return field;
}
