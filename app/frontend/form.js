// The answer fields of a question. Each kind's code is fetched only if the page has one.
import { choiceField } from "./fields/choice.js";
import { gapsField } from "./fields/gaps.js";
import { matrixField } from "./fields/matrix.js";
import { textField } from "./fields/text.js";
import { typedField } from "./fields/typed.js";

const KINDS = {
  code: async (...rest) => (await import("./fields/code.js")).codeField(...rest),
  order: async (...rest) => (await import("./fields/order.js")).orderField(...rest),
  prose: async (...rest) => (await import("./fields/prose.js")).proseField(...rest),
  working: async (...rest) => (await import("./fields/working.js")).workingField(...rest),
  blanks: gapsField,
  choice: choiceField,
  matching: gapsField,
  matrix: matrixField,
  text: textField,
};

export class Form {
  fields = new Map();
  #starters = new Map();

  /** `readUrl`, or a function that asks in its place, says how typed text is read. `onEdit` hears which part the student has changed. */
  static async load(within, readUrl, onEdit) {
    const form = new Form();
    for (const root of within.querySelectorAll(".field")) {
      const { part, kind, answer, starter } = root.dataset;
      const field = await (KINDS[kind] ?? typedField)(root, () => onEdit(part), readUrl);
      if (kind !== "code") field.value = answer; // the editor starts with it, so that undo stops there
      form.fields.set(part, field);
      form.#starters.set(part, starter);
    }
    for (const root of within.querySelectorAll(".field")) root.inert = false;
    return form;
  }

  /** The ids of the parts that have an answer. */
  get answered() {
    return [...this.fields].filter(([part, { value }]) => value.trim() && value !== this.#starters.get(part)).map(([part]) => part);
  }

  get progress() {
    const { length } = this.answered;
    return length === this.fields.size ? "answered" : length ? "started" : "unanswered";
  }

  get answers() {
    return Object.fromEntries([...this.fields].map(([part, field]) => [part, field.value]));
  }

  set answers(answers) {
    for (const [part, field] of this.fields) field.value = answers[part] ?? "";
  }
}
