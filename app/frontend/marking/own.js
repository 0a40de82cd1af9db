// <hand-mark> fetches its own content, so it works wherever feedback is swapped in or moved to.
import { enhance } from "../enhance.js";
import { explain, request } from "../http.js";
import { say, showSum } from "./ticks.js";

// A paper has many parts that could be queried, so each waits until it is in view.
const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    target.load();
  }
}, { rootMargin: "400px" });

customElements.define("hand-mark", class extends HTMLElement {
  #begun = false;
  #sending = false;

  connectedCallback() {
    if (this.#begun) return;
    this.#begun = true;
    this.addEventListener("input", ({ target }) => showSum(target.form));
    this.addEventListener("submit", (event) => {
      event.preventDefault();
      event.stopPropagation(); // it may be inside another
      this.#send(event.target);
    });
    // The page's own shortcuts would submit the question, or start another.
    this.addEventListener("keydown", (event) => event.target.matches("textarea") && event.stopPropagation());
    if ("lazy" in this.dataset) inView.observe(this);
    else this.load();
  }

  async load() {
    try {
      this.innerHTML = await (await request("GET", this.getAttribute("src"))).text();
      await enhance(this);
    } catch (error) {
      const again = Object.assign(document.createElement("button"), { textContent: "Try again", onclick: () => this.load() });
      say(this, `${explain(error)} `).append(again);
    }
  }

  async #send(form) {
    if (this.#sending) return;
    const sent = new FormData(form);
    const isMark = !sent.has("text");
    this.#sending = true;
    try {
      const body = isMark ? { ticked: sent.getAll("ticked") } : { text: sent.get("text") };
      const { submission, part } = await (await request(form.dataset.send, form.action, body)).json();
      await this.load();
      if (!isMark) return;
      delete this.dataset.awaiting;
      this.querySelector("button")?.focus({ preventScroll: true });
      this.dispatchEvent(new CustomEvent("marked", { bubbles: true, detail: { submission, part } }));
    } catch (error) {
      say(form, `${explain(error)} Nothing was saved.`);
    } finally {
      this.#sending = false;
    }
  }
});
