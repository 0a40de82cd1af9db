// Saves the answers as they are typed. Until the server has them they are kept in this browser
// too, so a dropped connection or an expired log-in loses nothing.
import { explain, request } from "./http.js";

const DELAY = 500;
const RETRY_DELAY = 3000;
const KEEPALIVE_LIMIT = 20000; // characters that surely fit the browser's 64 KiB

export class Draft {
  #timer = null;
  #saving = false;
  #unsaved = false;

  /** `form` has `answers` to get and set. `report` hears of each change of state. */
  constructor(attempt, revision, form, report) {
    Object.assign(this, { revision, form, report });
    this.url = `/api/v1/attempts/${attempt}`;
    this.key = `draft:${attempt}`;
    document.addEventListener("visibilitychange", () => this.save());
  }

  /** Brings back what an earlier visit could not save. */
  recover() {
    const kept = JSON.parse(localStorage.getItem(this.key));
    if (!kept) return;
    this.revision = kept.revision;
    this.form.answers = kept.answers;
    this.changed();
  }

  changed() {
    this.#unsaved = true;
    this.#keep();
    if (!this.#timer && !this.#saving) this.report("saving");
    this.#timer ??= setTimeout(() => this.save(), DELAY);
  }

  async save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (!this.#unsaved || this.#saving) return;
    [this.#unsaved, this.#saving] = [false, true];
    const body = { answers: this.form.answers, revision: this.revision };
    const keepalive = JSON.stringify(body).length < KEEPALIVE_LIMIT;
    try {
      const response = await request("PUT", `${this.url}/draft`, body, { keepalive });
      this.revision = (await response.json()).revision;
    } catch (error) {
      this.#unsaved = true;
      if (error.status === 409) return this.report("conflict");
      this.#timer ??= setTimeout(() => this.save(), RETRY_DELAY);
      return this.report("unsaved", explain(error));
    } finally {
      this.#saving = false;
    }
    if (this.#unsaved) return this.changed();
    localStorage.removeItem(this.key);
    this.report("saved");
  }

  /** Settles a conflict with another tab or device, in favour of ours or theirs. */
  async resolve(winner) {
    const attempt = await (await request("GET", this.url)).json();
    this.revision = attempt.draft_revision;
    if (winner === "theirs") this.form.answers = attempt.draft;
    this.changed();
  }

  #keep() {
    const { revision, form } = this;
    try {
      localStorage.setItem(this.key, JSON.stringify({ revision, answers: form.answers }));
    } catch {
      // Storage is full. The server still gets the draft.
    }
  }
}
