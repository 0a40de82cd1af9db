import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { opener } from "./opener.js";
import { completion } from "./python/completion.js";
import { errors, reportError } from "./python/errors.js";
import { point, pointing } from "./python/pointing.js";

// Pygments' class names, so that one style sheet colours both the editor and the statement.
const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "k" },
  { tag: tags.string, class: "s" },
  { tag: tags.number, class: "mi" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
]);

export function codeField(root, onChange, readUrl) {
  const view = new EditorView({
    doc: root.dataset.answer,
    parent: root,
    extensions: [
      // These belong to the page's buttons, so they must not add a line here.
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true, shift: () => true }])),
      basicSetup,
      keymap.of([indentWithTab]),
      python(),
      completion,
      errors(readUrl, root.dataset.part, root.dataset.starter),
      pointing,
      indentUnit.of("    "),
      syntaxHighlighting(highlighting),
      EditorView.cspNonce.of(document.querySelector("script[nonce]").nonce),
      EditorView.contentAttributes.of({ "aria-label": root.dataset.label ?? "Your code", tabindex: 0 }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        onEdit?.();
        onChange();
      }),
    ],
  });
  const field = {
    get value() {
      return view.state.doc.toString();
    },
    set value(text) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    },
    /** Underlines the line that feedback is about, or nothing. */
    flag(number, message, { reveal = false } = {}) {
      const { doc } = view.state;
      const line = number && number <= doc.lines && doc.line(number);
      reportError(view, line, message);
      if (line && reveal) field.reveal(number);
    },
    /** Marks these lines, each `{ line, message }`, and no others. */
    point(pointers) {
      view.dispatch({ effects: point.of(pointers) });
    },
    reveal(number) {
      const line = view.state.doc.line(Math.min(number, view.state.doc.lines));
      view.dispatch({ selection: { anchor: line.from }, effects: EditorView.scrollIntoView(line.from, { y: "center" }) });
      view.focus();
    },
  };
  const bar = root.querySelector(".opener");
  const onEdit = bar && opener(bar, field);
  return field;
}
