// What Restore took out of the answer boxes. It stays in this browser until it is put back.
import { withStorage } from "./storage.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export class SetAside {
  #entries = [];

  constructor(section, attempt) {
    Object.assign(this, { section, key: `aside:${attempt}` });
    this.#change(() => {});
  }

  add(answers) {
    const text = JSON.stringify(answers);
    this.#change((entries) => entries.some((entry) => entry.text === text) || entries.push({ text, at: Date.now() }));
  }

  take(text) {
    this.#change((entries) => entries.splice(0, Infinity, ...entries.filter((entry) => entry.text !== text)));
    return JSON.parse(text);
  }

  #change(edit) {
    // Read afresh, since another tab may have added to it.
    this.#entries = withStorage((storage) => JSON.parse(storage.getItem(this.key))) ?? this.#entries;
    edit(this.#entries);
    withStorage((storage) => (this.#entries.length ? storage.setItem(this.key, JSON.stringify(this.#entries)) : storage.removeItem(this.key)));
    this.section.hidden = !this.#entries.length;
    this.section.querySelector("ol").replaceChildren(...this.#entries.toReversed().map(row));
  }
}

function row({ text, at }) {
  const item = document.createElement("li");
  const button = Object.assign(document.createElement("button"), { textContent: "Undo restore", value: text });
  button.dataset.action = "undoRestore";
  item.append(Object.assign(document.createElement("span"), { textContent: `What you had typed on ${TIME.format(at)}` }), button);
  return item;
}
