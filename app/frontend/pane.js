// An author's preview of any seed, in which answers can be tried.
import { enhance } from "./enhance.js";
import { outcome, present, showFirst } from "./feedback.js";
import { Form } from "./form.js";
import { explain, request } from "./http.js";

const $ = (selector) => document.querySelector(selector);

export class Pane {
  #form;
  #query;
  #asked = 0;

  /** Its routes are under `address`. Set `version` to show other than the latest. */
  constructor(address) {
    this.address = address;
    $("#seed").addEventListener("change", () => this.show());
    $("#pane").addEventListener("click", ({ target }) => {
      if (target.id === "next-seed") this.show(Number($("#seed").value) + 1);
      if (target.id === "fill") this.#fill();
      if (target.id === "try") this.#explaining(() => this.#try());
    });
  }

  show(seed = $("#seed").value || 0) {
    $("#seed").value = seed;
    const query = new URLSearchParams({ seed, ...(this.version && { version: this.version }) });
    const asked = ++this.#asked;
    return this.#explaining(async () => {
      const html = await (await request("GET", `${this.address}/preview?${query}`)).text();
      if (asked !== this.#asked) return;
      const answers = this.#query?.get("seed") === query.get("seed") && this.#form?.answers;
      $("#variant").innerHTML = html;
      this.#query = query;
      const stale = (part) => outcome($("#variant"), part).classList.add("stale");
      this.#form = await Form.load($("#variant"), `${this.address}/read?${query}`, stale);
      for (const [part, field] of answers ? this.#form.fields : []) field.value = answers[part] ?? field.value;
      await enhance($("#variant"));
    });
  }

  #fill() {
    const keys = [...document.querySelectorAll(".key")].map(({ dataset }) => [dataset.part, dataset.key]);
    this.#form.answers = Object.fromEntries(keys);
  }

  async #try() {
    const { answers } = this.#form;
    await present($("#variant"), this.#form, await request("POST", `${this.address}/try?${this.#query}`, { answers }));
    showFirst($("#variant"));
  }

  async #explaining(action) {
    $("#pane").ariaBusy = true;
    try {
      await action();
      $("#pane-trouble").hidden = true;
    } catch (error) {
      Object.assign($("#pane-trouble"), { textContent: explain(error), hidden: false });
      $("#pane-trouble").scrollIntoView({ block: "nearest" });
    } finally {
      $("#pane").ariaBusy = false;
    }
  }
}
