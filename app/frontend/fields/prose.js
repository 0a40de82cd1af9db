// A written answer: text with maths, and attached files. Each file is one more line of the answer,
// which the typist never sees.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { enhance } from "../enhance.js";
import { outbox, send } from "../uploads.js";

const DELAY = 150;
const MAX_CHARACTERS = 20000;
const MAX_FILE_BYTES = 25e6;
const ATTACHMENT = /(?:^|\n)[ \t]*\[attached ([0-9a-f]{64})\][ \t\r]*(?=\n|$)/g;
// As in web/markup.py, so that a marker sees what the student saw.
const MATHS = /\\[\\$]|\$\$([^$]+)\$\$\n?|\\\[((?:[^\\]|\\[^[\]])+)\\\]\n?|\\\(((?:[^\\]|\\[^()])+)\\\)|\$((?:[^$\n\\]|\\.)+)\$(?!\d)/g;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function written(text) {
  const nodes = [];
  let done = 0;
  for (const found of text.matchAll(MATHS)) {
    const [display, inline] = [found[1] ?? found[2], found[3] ?? found[4]];
    if (!display && !inline) continue;
    nodes.push(text.slice(done, found.index), element(display ? "div" : "span", { className: "math", textContent: display ?? inline }));
    done = found.index + found[0].length;
  }
  return nodes.length ? [...nodes, text.slice(done)] : [];
}

export function proseField(root, onChange) {
  const { attempt } = root.querySelector(".writing").dataset;
  const [box, preview, list, alert] = ["textarea", ".written", ".attachments", ".alert"].map((name) => root.querySelector(name));
  const items = new Map(); // by digest, in the answer's order
  let [timer, refusal] = [null, ""];

  const answer = () => [box.value, ...[...items.keys()].map((digest) => `[attached ${digest}]`)].filter(Boolean).join("\n");

  function warn() {
    const excess = [...answer()].length - MAX_CHARACTERS;
    const text = excess > 0 ? `This is too long to be marked. Remove ${excess.toLocaleString()} characters.` : refusal;
    if (alert.textContent !== text) Object.assign(alert, { textContent: text, hidden: !text });
  }

  async function typeset() {
    const [text, sheet] = [box.value, element("div")];
    sheet.append(...written(text));
    await enhance(sheet).catch(() => {}); // offline, the maths stays as it was typed
    if (text !== box.value) return;
    preview.hidden = !sheet.childNodes.length;
    preview.replaceChildren(...sheet.childNodes);
  }

  function add(digest) {
    if (items.has(digest)) return;
    const [item, file] = [element("li"), element("attached-file")];
    file.setAttribute("attempt", attempt);
    file.setAttribute("digest", digest);
    const button = element("button", { type: "button", textContent: "✕", ariaLabel: "Remove this attachment", title: "Remove" });
    button.addEventListener("click", () => {
      remove(digest);
      root.querySelector(".attaching button:not(.camera)")?.focus();
      changed();
    });
    item.append(file, button);
    items.set(digest, list.appendChild(item));
  }

  function remove(digest) {
    items.get(digest).remove();
    items.delete(digest);
  }

  function changed() {
    warn();
    onChange();
  }

  async function attach(files) {
    refusal = "";
    for (const file of files) {
      // A copy, since the original may be gone by the time that it can be sent.
      const bytes = file.size <= MAX_FILE_BYTES && (await file.arrayBuffer().catch(() => null));
      if (!bytes) {
        refusal = `${file.name} was not attached. ${bytes === null ? "It cannot be opened." : `A file can be up to ${MAX_FILE_BYTES / 1e6} MB.`}`;
        continue;
      }
      const digest = bytesToHex(sha256(new Uint8Array(bytes)));
      send(attempt, digest, new File([bytes], file.name));
      add(digest);
      changed();
    }
    warn();
  }

  outbox.addEventListener("refused", ({ detail }) => {
    if (detail.attempt !== attempt || !items.has(detail.digest)) return;
    refusal = `${detail.file.name} was not attached. ${detail.trouble}`;
    remove(detail.digest);
    changed();
  });

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(typeset, DELAY);
    changed();
  });

  for (const input of root.querySelectorAll("[type=file]")) {
    input.previousElementSibling.addEventListener("click", () => input.click());
    input.addEventListener("change", () => attach([...input.files]).then(() => (input.value = "")));
  }

  if (attempt) {
    root.addEventListener("paste", (event) => {
      // A word processor offers a picture of the text that was copied, along with that text.
      const { files, types } = event.clipboardData;
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      attach([...files]);
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      root.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        root.classList.toggle("dropping", type === "dragover");
        if (type === "drop") attach([...event.dataTransfer.files]);
      });
    }
  }

  return {
    get value() {
      return answer();
    },
    set value(text) {
      const words = text.replace(ATTACHMENT, "");
      if (box.value !== words) box.value = words;
      for (const digest of [...items.keys()]) remove(digest);
      for (const [, digest] of text.matchAll(ATTACHMENT)) add(digest);
      warn();
      typeset();
    },
  };
}
