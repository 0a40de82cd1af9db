// Marks the lines that an explanation points to, until the code is edited.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** Takes a list of `{ line, message }`. */
export const point = StateEffect.define();

export const pointing = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects, newDoc }) {
    const pointers = effects.find((effect) => effect.is(point))?.value;
    if (!pointers) return docChanged ? Decoration.none : marks;
    const mark = ({ line, message }) => Decoration.line({ class: "cm-pointed", attributes: { title: message } }).range(newDoc.line(line).from);
    return Decoration.set(pointers.filter(({ line }) => line >= 1 && line <= newDoc.lines).map(mark), true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
