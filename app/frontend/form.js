// The answer fields of a question. Each kind's code is fetched only if the page has one.
import { choiceField } from "./fields/choice.js";
import { matrixField } from "./fields/matrix.js";
import { typedField } from "./fields/typed.js";

const KINDS = {
  code: async (...rest) => (await import("./fields/code.js")).codeField(...rest),
  order: async (...rest) => (await import("./fields/order.js")).orderField(...rest),
  choice: choiceField,
  matrix: matrixField,
};

export class Form {
  fields = new Map();

  /** `readUrl` says how typed text is read. `onEdit` hears which part the student has changed. */
  static async load(readUrl, onEdit) {
    const form = new Form();
    for (const root of document.querySelectorAll(".field")) {
      const { part, kind, answer } = root.dataset;
      const field = await (KINDS[kind] ?? typedField)(root, () => onEdit(part), readUrl);
      if (kind !== "code") field.value = answer; // the editor starts with it, so that undo stops there
      form.fields.set(part, field);
      root.inert = false;
    }
    return form;
  }

  get answers() {
    return Object.fromEntries([...this.fields].map(([part, field]) => [part, field.value]));
  }

  set answers(answers) {
    for (const [part, field] of this.fields) field.value = answers[part] ?? "";
  }
}
