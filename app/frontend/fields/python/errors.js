// Underlines syntax errors as they are typed, and the line of an error that feedback is about.
import { linter, setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { request } from "../../http.js";

const underline = ({ from, to }, message) => ({ from, to, severity: "error", message });

const report = StateEffect.define();
const reported = StateField.define({
  create: () => [],
  update: (errors, { docChanged, effects }) => effects.find((effect) => effect.is(report))?.value ?? (docChanged ? [] : errors),
});

/** Python itself is asked, since the editor's own grammar rejects some right code, such as `1.`. */
async function syntaxErrorsIn(doc, readUrl, part) {
  const code = doc.toString();
  if (/^\s*(\{\s*"|$)/.test(code)) return []; // a notebook's lines are not the editor's
  const readings = await request("POST", readUrl, { answers: { [part]: code } }).then((reply) => reply.json(), () => ({}));
  return (readings[part]?.lines ?? []).map(({ number, message }) => underline(doc.line(Math.min(number, doc.lines)), message));
}

/** The code that was `given` to start from is not checked. With no `readUrl`, none is. */
export function errors(readUrl, part, given) {
  async function find(view) {
    const { doc } = view.state;
    // Or every editor in an exam would ask as it started.
    const typos = readUrl && doc.toString() !== given ? await syntaxErrorsIn(doc, readUrl, part) : [];
    return view.state.field(reported).length ? view.state.field(reported) : typos;
  }
  return [reported, linter(find)];
}

/** With no line, takes back what was reported. */
export function reportError(view, line, message) {
  const found = line ? [underline(line, message)] : [];
  view.dispatch({ effects: report.of(found) }, setDiagnostics(view.state, found));
}
