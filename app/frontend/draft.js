// Saves the answers as they are typed. Until the server has them they are kept in this browser
// too, so a dropped connection or an expired log-in loses nothing.
import { explain, request } from "./http.js";
import { withStorage } from "./storage.js";

const DELAY = 500;
const SLOWEST_DELAY = 3000;
const RETRY_DELAY = 2000;
const LAST_RETRY_DELAY = 500; // in an exam's last seconds
const PATIENCE = 3000; // after which a request is taken to be lost; more for each that has been
const KEEPALIVE_LIMIT = 20000; // characters that surely fit the browser's 64 KiB

// A tab locks its key while it is open. The keys are listed first, so none is newer than the locks.
// Over plain HTTP there are no locks, and an open tab's work is taken over too.
const KEPT = withStorage(Object.keys) ?? [];
const locks = await navigator.locks?.query().catch(() => null);
const OPEN_TABS = new Set(locks?.held.map((lock) => lock.name));

const fingerprint = (answers) => JSON.stringify(Object.entries(answers).sort());

export class Draft {
  #timer = null;
  #saving = null; // the save that is under way
  #delay = DELAY;
  #timeouts = 0;
  #unsaved = false;
  #unanswered = new Set(); // what was sent with no reply, and so may have been stored

  /** `form` has `answers` to get and set. `report` hears of each change of state. */
  constructor(attempt, revision, form, report) {
    Object.assign(this, { revision, form, report });
    this.url = `/api/v1/attempts/${attempt}`;
    this.prefix = `draft:${attempt}:`;
    this.key = this.prefix + Math.random(); // so that tabs keep their unsaved work apart
    navigator.locks?.request(this.key, () => new Promise(() => {})).catch(() => {});
    addEventListener("online", () => this.save());
    document.addEventListener("visibilitychange", () => {
      if (this.#unsaved) this.#keep();
      this.save();
    });
  }

  /** Takes over what a tab that has since closed could not save. */
  recover() {
    const kept = withStorage((storage) => {
      const key = KEPT.find((key) => key.startsWith(this.prefix) && !OPEN_TABS.has(key));
      const entry = JSON.parse(storage.getItem(key));
      storage.removeItem(key);
      return entry;
    });
    if (!kept) return;
    this.revision = kept.revision;
    this.#unanswered = new Set(kept.unanswered);
    this.form.answers = kept.answers;
    this.changed();
  }

  changed() {
    this.#unsaved = true;
    this.#keep();
    if (!this.#timer && !this.#saving) this.report("saving");
    this.#timer ??= setTimeout(() => this.save(), this.#delay);
  }

  save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#unsaved) this.#saving ??= this.#save();
    return this.#saving;
  }

  /** Resolves once all that has been typed is saved, or has failed to be. */
  async flush() {
    await this.#saving;
    await this.save();
  }

  /** From now on, saves with no delay. */
  hurry() {
    this.#delay = 0;
    this.save();
  }

  async #save() {
    let state = "saved";
    this.#unsaved = false;
    try {
      const started = performance.now();
      await this.#send(this.form.answers);
      // A busy server is asked less often, so that a class that is all typing cannot swamp it.
      this.#delay &&= Math.min(Math.max(4 * (performance.now() - started), DELAY), SLOWEST_DELAY);
    } catch (error) {
      if (!error.details?.late) return this.#failed(error);
      state = "late"; // the server has kept it, unmarked
    } finally {
      this.#saving = null;
    }
    if (this.#unsaved) return this.changed();
    withStorage((storage) => storage.removeItem(this.key));
    this.report(state);
  }

  #failed(error) {
    this.#unsaved = true;
    this.#timeouts += error.name === "TimeoutError";
    if (error.status === 409) return this.report("conflict");
    this.#timer ??= setTimeout(() => this.save(), this.#delay ? 1000 * error.retryAfter || RETRY_DELAY : LAST_RETRY_DELAY);
    this.report("unsaved", explain(error));
  }

  /** Settles a conflict with another tab or device, in favour of ours or theirs. */
  async resolve(winner) {
    const stored = await this.#stored();
    this.revision = stored.draft_revision;
    if (winner === "theirs") this.form.answers = stored.draft;
    this.changed();
  }

  /** Shows a newer revision that was saved elsewhere, unless there is work here to be lost. */
  async follow(revision) {
    const isBehind = () => revision > this.revision && !this.#unsaved && !this.#saving;
    if (!isBehind()) return;
    const stored = await this.#stored();
    if (!isBehind()) return;
    this.revision = stored.draft_revision;
    this.form.answers = stored.draft;
    this.changed();
  }

  async #send(answers) {
    if (this.#unanswered.size) {
      const stored = await this.#stored();
      if (this.#unanswered.has(fingerprint(stored.draft))) this.revision = stored.draft_revision;
    }
    this.#unanswered.add(fingerprint(answers));
    this.#keep();
    const body = { answers, revision: this.revision };
    const keepalive = JSON.stringify(body).length < KEEPALIVE_LIMIT;
    const response = await request("PUT", `${this.url}/draft`, body, { keepalive, signal: this.#deadline });
    this.revision = (await response.json()).revision;
    this.#unanswered.clear();
    this.#timeouts = 0;
  }

  get #deadline() {
    return AbortSignal.timeout(PATIENCE * Math.min(2 ** this.#timeouts, 20));
  }

  async #stored() {
    return (await request("GET", this.url, undefined, { signal: this.#deadline })).json();
  }

  #keep() {
    const entry = JSON.stringify({ revision: this.revision, answers: this.form.answers, unanswered: [...this.#unanswered] });
    withStorage((storage) => storage.setItem(this.key, entry));
  }
}
