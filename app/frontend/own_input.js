// Runs the code in the editor on an input that the student writes, or takes from a failing test.
import { explain, request } from "./http.js";

export class OwnInput {
  #editor;
  #asked = 0;

  /** `field` has the code. `attempt` is an address in the API. */
  constructor(panel, field, attempt) {
    Object.assign(this, { panel, field, attempt });
    // The first time, the server fills in an example.
    panel.addEventListener("toggle", () => this.#editor ?? this.run());
    panel.querySelector("button").addEventListener("click", () => this.run());
    panel.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      this.run();
    });
  }

  async take(input) {
    const run = this.run(input);
    this.panel.open = true;
    await run;
    this.panel.querySelector("button").focus({ preventScroll: true });
    this.panel.scrollIntoView({ block: "center", behavior: "smooth" });
  }

  async run(given) {
    const { panel, field, attempt } = this;
    const asked = ++this.#asked;
    this.#editor ??= import("./fields/code.js").then(({ codeField }) => codeField(panel.querySelector(".editor"), () => {}, `${attempt}/preview`));
    const editor = await this.#editor;
    if (given) editor.value = given;
    const sent = { code: field.value, input: editor.value };
    panel.ariaBusy = true;
    const url = `${attempt}/parts/${encodeURIComponent(panel.dataset.part)}/run`;
    const result = await request("POST", url, sent).then((reply) => reply.json(), (error) => ({ error: explain(error) }));
    if (asked !== this.#asked) return;
    panel.ariaBusy = false;
    if (result.input && !editor.value.trim()) editor.value = result.input;
    if (field.value === sent.code) field.flag(result.line, result.error);
    const printed = result.printed || (result.error ? "" : "Nothing was printed. End your input with a call.");
    for (const [name, textContent] of Object.entries({ printed, failure: result.error })) {
      Object.assign(panel.querySelector(`.${name}`), { textContent, hidden: !textContent });
    }
  }
}
