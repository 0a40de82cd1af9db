// Saves each part as it is typed, and shows what another tab or device has saved in the others.
// Until the server has a change it is kept in this browser too, so a dropped connection or an
// expired log-in loses nothing. Where two texts meet in one part, both are shown.
import { explain, request } from "./http.js";
import { forget, keep, recall, takeOver } from "./kept.js";
import { showOtherText } from "./other_text.js";

const DELAY = 500;
const SLOWEST_DELAY = 3000;
const RETRY_DELAY = 2000;
const LAST_RETRY_DELAY = 500; // in an exam's last seconds
const PATIENCE = 3000; // after which a request is taken to be lost; more for each that has been
const KEEPALIVE_LIMIT = 20000; // characters that surely fit the browser's 64 KiB
const ELSEWHERE = "Saved in another tab or on another device";
const BEFORE = "What you had here before";

export class Draft {
  #sender = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #sequence = 0;
  #texts; // as this last saw the form
  #changes = new Map(); // by part, with the revision that each began from, until the server has it
  #clashes = new Map(); // by part: the other text, and its panel
  #offers = new Set();
  #isShowing = false; // then a change in the form is not the student's
  #isDue = false; // there is something that has not been sent
  #timer = null;
  #saving = null; // the save that is under way
  #delay = DELAY;
  #timeouts = 0;

  /** `form` has `answers`, and `fields` that each have a `value`. `report` hears of each change of state. */
  constructor(attempt, revision, form, report) {
    Object.assign(this, { attempt, revision, form, report });
    this.#texts = form.answers;
    this.url = `/api/v1/attempts/${attempt}`;
    this.key = `draft:${attempt}:${this.#sender}`; // so that tabs keep their unsaved work apart
    navigator.locks?.request(this.key, () => new Promise(() => {})).catch(() => {});
    addEventListener("online", () => this.save());
    document.addEventListener("visibilitychange", () => {
      if (this.#isDue) this.#keep();
      this.save();
    });
  }

  /** Takes over what tabs that have since closed could not save. */
  recover() {
    for (const { part, text, title } of recall(`offers:${this.attempt}`) ?? []) this.offer(part, text, title);
    takeOver(this.attempt, ({ parts, sender }) => {
      for (const [part, { text, revision, follows }] of Object.entries(parts)) {
        if (this.#changes.has(part)) this.offer(part, text, "Typed in another tab, and not saved");
        else if (this.form.fields.has(part)) {
          this.#changes.set(part, { revision, follows: [...(follows ?? []), sender ?? ""].slice(-5) });
          this.#show(part, text);
        }
      }
      this.#schedule();
    });
  }

  changed() {
    if (this.#isShowing) return;
    const edited = Object.entries(this.form.answers).filter(([part, text]) => text !== this.#texts[part]);
    for (const [part, text] of edited) {
      this.#texts[part] = text;
      if (!this.#changes.has(part)) this.#changes.set(part, { revision: this.revision });
    }
    if (edited.length) this.#schedule();
  }

  save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#isDue) this.#saving ??= this.#save();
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

  /** Settles clashes in favour of ours or theirs. The other text stays on offer. */
  resolve(winner, parts = [...this.#clashes.keys()]) {
    for (const part of parts) {
      const [ours, theirs] = [this.#texts[part], this.#clashes.get(part).text];
      this.#setClash(part, null);
      this.#changes.set(part, { revision: this.revision });
      if (winner === "theirs") this.#show(part, theirs);
      this.offer(part, ...(winner === "theirs" ? [ours, BEFORE] : [theirs, ELSEWHERE]));
    }
    this.#schedule();
  }

  /** Shows a text under a part, to be swapped with what is there, until it is discarded. */
  offer(part, text, title, { lasting = true } = {}) {
    const field = this.#field(part);
    if (!field || [this.form.answers[part], field.dataset.starter].includes(text) || !text.trim()) return;
    if ([...this.#offers].some((other) => other.part === part && other.text === text)) return;
    const offer = { part, text, title, lasting };
    const store = () => {
      const offers = [...this.#offers].filter(({ lasting }) => lasting);
      (offers.length ? keep : forget)(`offers:${this.attempt}`, offers);
    };
    const discard = () => {
      panel.remove();
      this.#offers.delete(offer);
      store();
    };
    const use = () => {
      const before = this.form.answers[part];
      this.form.fields.get(part).value = text;
      this.changed();
      discard();
      this.offer(part, before, BEFORE);
    };
    const panel = showOtherText(field, title, text, { "Use this text": use, Discard: discard });
    this.#offers.add(offer);
    store();
  }

  /** Shows a newer revision that was saved elsewhere. */
  async follow(revision) {
    const isBehind = (newer) => newer > this.revision && !this.#saving;
    if (!isBehind(revision)) return;
    const stored = await (await request("GET", this.url, undefined, { signal: this.#deadline })).json();
    if (!isBehind(stored.draft_revision)) return;
    this.#take(stored.draft, stored.draft_revision);
    if (this.#changes.size) this.#schedule();
    else this.report("saved");
  }

  /** Shows whatever has been saved elsewhere, if the server can be reached. */
  async catchUp() {
    await (this.#isDue || this.#saving ? this.flush() : this.follow(Infinity).catch(() => {}));
  }

  #schedule() {
    this.#isDue = true;
    this.#keep();
    if (!this.#timer && !this.#saving) this.report("saving");
    this.#timer ??= setTimeout(() => this.save(), this.#delay);
  }

  async #save() {
    let isLate = false;
    this.#isDue = false;
    try {
      const started = performance.now();
      await this.#send();
      // A busy server is asked less often, so that a class that is all typing cannot swamp it.
      this.#delay &&= Math.min(Math.max(4 * (performance.now() - started), DELAY), SLOWEST_DELAY);
    } catch (error) {
      if (!error.details?.late) return this.#failed(error);
      isLate = true; // the server has kept it
    } finally {
      this.#saving = null;
    }
    if (this.#isDue) return this.#schedule();
    if (isLate || !this.#changes.size) forget(this.key);
    else this.#keep();
    this.report(isLate ? "late" : this.#clashes.size ? "conflict" : "saved");
  }

  #failed(error) {
    this.#isDue = true;
    this.#timeouts += error.name === "TimeoutError";
    this.#timer ??= setTimeout(() => this.save(), this.#delay ? 1000 * error.retryAfter || RETRY_DELAY : LAST_RETRY_DELAY);
    this.report("unsaved", explain(error));
  }

  async #send() {
    this.#sequence++;
    const body = this.#keep();
    const keepalive = JSON.stringify(body).length < KEEPALIVE_LIMIT;
    const response = await request("PATCH", `${this.url}/draft`, body, { keepalive, signal: this.#deadline });
    const { draft, revision, clashes } = await response.json();
    this.#timeouts = 0;
    this.#take(draft, revision);
    for (const [part, sent] of Object.entries(body.parts)) {
      if (this.#changes.get(part).revision !== sent.revision) continue; // it was resolved meanwhile
      this.#setClash(part, clashes.includes(part) ? draft[part] : null);
      if (clashes.includes(part)) continue;
      if (this.#texts[part] === sent.text) this.#changes.delete(part);
      else this.#changes.set(part, { revision });
    }
  }

  /** The stored draft, in the parts that have no change of ours. */
  #take(draft, revision) {
    for (const part of this.form.fields.keys()) {
      const text = draft[part] ?? this.#field(part).dataset.starter;
      if (!this.#changes.has(part) && text !== this.#texts[part]) this.#show(part, text);
      if (this.#clashes.has(part)) this.#setClash(part, text);
    }
    this.revision = revision;
  }

  #show(part, text) {
    const field = this.form.fields.get(part);
    this.#isShowing = true;
    field.value = text;
    this.#isShowing = false;
    this.#texts[part] = field.value;
  }

  #setClash(part, text) {
    if (this.#clashes.get(part)?.text === text) return;
    this.#clashes.get(part)?.panel.remove();
    this.#clashes.delete(part);
    if (text === null) return;
    const actions = { "Use this text": () => this.resolve("theirs", [part]), "Keep mine": () => this.resolve("ours", [part]) };
    this.#clashes.set(part, { text, panel: showOtherText(this.#field(part), ELSEWHERE, text, actions) });
  }

  #field(part) {
    return document.querySelector(`[data-attempt="${this.attempt}"] .field[data-part="${CSS.escape(part)}"]`);
  }

  get #deadline() {
    return AbortSignal.timeout(PATIENCE * Math.min(2 ** this.#timeouts, 20));
  }

  /** What is kept is the request that would save it. */
  #keep() {
    const parts = [...this.#changes].map(([part, change]) => [part, { ...change, text: this.#texts[part] }]);
    const body = { sender: this.#sender, sequence: this.#sequence, parts: Object.fromEntries(parts) };
    keep(this.key, body);
    return body;
  }
}
