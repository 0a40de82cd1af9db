// One attempt on a page: its fields, its draft and its examples. Practice and exams share it.
import { Draft } from "./draft.js";
import { outcome, present, showFirst } from "./feedback.js";
import { Form } from "./form.js";
import { explain, request } from "./http.js";
import { OwnInput } from "./own_input.js";

export class Desk {
  state = "saved";
  cause = "";
  #busy = false;
  #near = null;

  /** `onChange` hears of each edit, and each change in whether the draft is saved. */
  static async load(root, onChange) {
    const desk = Object.assign(new Desk(), { root, attempt: root.dataset.attempt });
    desk.form = await Form.load(root, `/api/v1/attempts/${desk.attempt}/preview`, (part) => {
      outcome(root, part)?.classList.add("stale");
      desk.draft.changed();
      onChange(desk);
    });
    desk.draft = new Draft(desk.attempt, Number(root.dataset.revision), desk.form, (state, cause = "") => {
      Object.assign(desk, { state, cause });
      if (state !== "saving") root.querySelector(".conflict").hidden = state !== "conflict";
      onChange(desk);
    });
    desk.draft.recover();
    for (const panel of root.querySelectorAll(".own-input")) desk.#offerOwnInput(panel);
    root.querySelector(".work").inert = false;
    return desk;
  }

  #offerOwnInput(panel) {
    const { part } = panel.dataset;
    const own = new OwnInput(panel, this.form.fields.get(part), `/api/v1/attempts/${this.attempt}`);
    this.root.addEventListener("click", ({ target }) => {
      if (target.matches(".rerun button") && target.closest("section").dataset.part === part) own.take(target.value);
    });
  }

  async runExamples() {
    const { answers } = this.form;
    await this.present(await request("POST", `/attempts/${this.attempt}/examples?timed=${this.root.dataset.timed}`, { answers }));
    showFirst(this.root);
  }

  present(response) {
    return present(this.root, this.form, response);
  }

  say(trouble) {
    for (const other of this.root.querySelectorAll(".trouble")) other.hidden = true;
    const place = this.#near?.querySelector(".trouble") ?? this.root.querySelector(".trouble.general");
    Object.assign(place, { textContent: trouble, hidden: !trouble });
  }

  /** One thing at a time, with any failure shown in words, in the part that it began `from`. */
  async act(action, from) {
    if (this.#busy) return;
    this.#busy = this.root.ariaBusy = true;
    this.#near = from?.closest(".part");
    this.say("");
    try {
      await action();
    } catch (error) {
      this.say(`${explain(error)} Your work is kept.`);
    } finally {
      this.#busy = this.root.ariaBusy = false;
    }
  }
}
