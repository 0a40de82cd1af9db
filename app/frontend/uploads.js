// Sends and shows attached files. A file waits in this browser's own database until the server
// has it, and any of our pages carries on sending it. Its answer names it from the start.
import { del, entries, set } from "idb-keyval";
import { explain, isPassing, pause, Refused } from "./http.js";

const RETRY_DELAY = 3000;
const PATIENCE = 120_000;
const SLOWEST_RATE = 20; // bytes a millisecond
const KEEP_DAYS = 14;

const waiting = new Map(); // by address: the file, and why it has not gone yet
const refused = new Map(); // by address: why it will not go
const addressOf = (attempt, digest) => `/api/v1/attempts/${attempt}/uploads/${digest}`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let sending = false;

/** Announces "change" as a file goes or waits, and "refused" if it never will go. */
export const outbox = new EventTarget();
const announce = (type, detail) => outbox.dispatchEvent(new CustomEvent(type, { detail }));

export function send(attempt, digest, file) {
  const entry = { attempt, digest, file, at: Date.now() };
  const address = addressOf(attempt, digest);
  waiting.set(address, entry);
  refused.delete(address);
  set(address, entry).then(() => (entry.isKept = true), () => {});
  announce("change", entry);
  sendAll();
}

function withdraw(attempt, digest) {
  waiting.delete(addressOf(attempt, digest));
  del(addressOf(attempt, digest)).catch(() => {});
}

async function sendAll() {
  if (sending) return;
  sending = true;
  while (waiting.size) {
    for (const entry of waiting.values()) await sendOne(entry);
    if (waiting.size) await pause(RETRY_DELAY);
  }
  sending = false;
}

async function sendOne(entry) {
  const { attempt, digest, file } = entry;
  try {
    const headers = { "Content-Type": "application/octet-stream" };
    const signal = AbortSignal.timeout(PATIENCE + Math.ceil(file.size / SLOWEST_RATE));
    await answered(fetch(`/api/v1/attempts/${attempt}/uploads`, { method: "POST", headers, body: file, signal }));
    withdraw(attempt, digest);
  } catch (error) {
    entry.trouble = explain(error);
    if (error.status === 401 || error.status === 404) {
      waiting.delete(addressOf(attempt, digest)); // it stays in the database, for when its owner logs in
      refused.set(addressOf(attempt, digest), entry.trouble);
    } else if (!isPassing(error)) {
      withdraw(attempt, digest);
      refused.set(addressOf(attempt, digest), entry.trouble);
      announce("refused", entry);
    }
  }
  announce("change", entry);
}

async function answered(asked) {
  const response = await asked;
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refused(response, body);
  return body;
}

const resumed = entries().then((kept) => {
  for (const [address, entry] of kept) {
    if (Date.now() - entry.at > KEEP_DAYS * 864e5) del(address);
    else if (!waiting.has(address)) waiting.set(address, { ...entry, isKept: true });
  }
  sendAll();
}, () => {});

addEventListener("beforeunload", (event) => {
  if ([...waiting.values()].some((entry) => !entry.isKept)) event.preventDefault();
});

/** The pages of one file, or why there are none to show. */
class AttachedFile extends HTMLElement {
  #onChange = ({ detail }) => detail.digest === this.getAttribute("digest") && this.#show();
  #timer;

  connectedCallback() {
    outbox.addEventListener("change", this.#onChange);
    this.#show();
  }

  disconnectedCallback() {
    outbox.removeEventListener("change", this.#onChange);
    clearTimeout(this.#timer);
  }

  async #show() {
    clearTimeout(this.#timer);
    await resumed;
    const address = this.getAttribute("src") ?? addressOf(this.getAttribute("attempt"), this.getAttribute("digest"));
    const entry = waiting.get(address);
    if (entry) return this.#say(entry.trouble ? `Not sent yet. ${entry.trouble} Trying again…` : "Sending…");
    try {
      const { pages } = await answered(fetch(address));
      this.replaceChildren(...pages.map(({ url, width, height }, index) => {
        const alt = pages.length > 1 ? `Attached page ${index + 1} of ${pages.length}` : "Attached page";
        const link = element("a", { href: url, target: "_blank" });
        link.append(element("img", { src: url, width, height, alt }));
        return link;
      }));
    } catch (error) {
      this.#say(refused.get(address) ?? (error.status === 404 ? "This file has not reached the server." : explain(error)));
      // Another device may still be sending it.
      if (this.isConnected) this.#timer = setTimeout(() => this.#show(), 5 * RETRY_DELAY);
    }
  }

  #say(textContent) {
    if (this.textContent !== textContent) this.replaceChildren(element("span", { role: "status", textContent }));
  }
}

customElements.define("attached-file", AttachedFile);
