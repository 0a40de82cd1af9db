// The editor's list of a problem's files. A change to it is saved with the source, as a version.
import { codeField } from "./fields/code.js";
import { Refused, request } from "./http.js";

const $ = (selector) => document.querySelector(selector);
const MAX_BYTES = 100e6;
const MAX_TEXT_BYTES = 500e3;
const PICTURE = /\.(png|jpe?g|gif|webp|bmp|svg)$/i;
const TEXT = /\.(py|csv|tsv|txt|md|json|toml|ya?ml|svg)$/i;

const refusal = (detail) => new Refused({ status: 422, headers: new Headers() }, { detail });
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** As text, so that two lists can be compared. */
export const digestsOf = (files) =>
  JSON.stringify(Object.fromEntries(files.map(({ name, digest }) => [name, digest]).sort()));

export class Files {
  /** Each is `{ name, role, size, digest }`. */
  #all = [];
  #field;
  #opened = "";

  /** `source` is the problem file's field. `act` runs a change in its turn, and then saves. */
  constructor(slug, source, act) {
    Object.assign(this, { slug, source, api: `/api/v1/problems/${slug}/files` });
    const actions = {
      add: () => $("#file-picker").click(),
      new: () => this.#open("", ""),
      close: () => this.#close(),
      share: () => act(() => this.#offerOthers(), { saving: false }),
      edit: (file) => act(() => this.#edit(file), { saving: false }),
      show: (file) => this.#show(file),
      remove: (file) => act(() => this.#remove(file)),
      keep: () => act(() => this.#keepText()),
    };
    const fileAt = (element) => this.#all.find(({ name }) => name === element.closest("li")?.dataset.name);
    $("#files").addEventListener("click", ({ target }) => actions[target.dataset.file]?.(fileAt(target)));
    $("#file-list").addEventListener("change", ({ target }) => {
      const [file, role] = [fileAt(target), target.value];
      act(() => this.#list(file.name, role));
    });
    $("#file-picker").addEventListener("change", ({ target }) => {
      const picked = [...target.files];
      target.value = "";
      act(async () => {
        for (const file of picked) await this.#add(file.name, file);
      });
    });
    $("#other-files").addEventListener("change", ({ target }) => {
      const { name, size, digest } = JSON.parse(target.value);
      target.hidden = true;
      act(() => this.#take({ name, size, digest }));
    });
  }

  get value() {
    return this.#all;
  }

  set value(files) {
    this.#all = files;
    const focused = document.activeElement.closest("#file-list li")?.dataset.name;
    $("#file-list").replaceChildren(...files.map((file) => this.#row(file)));
    [...$("#file-list").children].find((row) => row.dataset.name === focused)?.querySelector("select").focus();
  }

  /** Whether a file is open with changes that the list does not have. */
  get isBeingEdited() {
    return !$("#file-editor").hidden && this.#field.value !== this.#opened;
  }

  async of(version) {
    return (await request("GET", `${this.api}?version=${version}`)).json();
  }

  #row(file) {
    const row = $("#file-row").content.firstElementChild.cloneNode(true);
    const link = row.querySelector("a");
    row.dataset.name = link.textContent = file.name;
    if (file.version) link.href = this.#address(file);
    row.querySelector(".muted").textContent = size(file.size);
    row.querySelector("[value=picture]").hidden = !PICTURE.test(file.name) && file.role !== "picture";
    row.querySelector("select").value = file.role;
    row.querySelector("[data-file=show]").hidden = !PICTURE.test(file.name) || file.role === "kept";
    row.querySelector("[data-file=edit]").hidden = !TEXT.test(file.name) || file.size > MAX_TEXT_BYTES || !file.version;
    for (const control of row.querySelectorAll("button, select")) {
      control.ariaLabel = `${control.dataset.label ?? control.textContent}: ${file.name}`;
    }
    return row;
  }

  #address({ name, version }) {
    return `${this.api}/${name.split("/").map(encodeURIComponent).join("/")}?version=${version}`;
  }

  async #add(name, content) {
    if (content.size > MAX_BYTES) throw refusal(`${name} is over the limit of ${size(MAX_BYTES)}.`);
    $("#file-state").textContent = `Sending ${name}…`;
    try {
      const response = await fetch(this.api, { method: "POST", body: new Blob([content]) });
      if (!response.ok) throw new Refused(response, await response.json().catch(() => ({})));
      // Signs that a name cannot have would otherwise make the author rename the file first.
      const usable = name.normalize().replace(/[^\p{L}\p{N}_ .+()/-]+/gu, "-");
      this.#take({ name: usable, ...(await response.json()) });
    } finally {
      $("#file-state").textContent = "";
    }
  }

  /** It takes the place of any file of that name. A new one is for nobody until the author says. */
  #take(file) {
    const role = this.#all.find(({ name }) => name === file.name)?.role ?? "unused";
    this.value = [...this.#all.filter(({ name }) => name !== file.name), { ...file, role }];
  }

  async #list(name, role) {
    try {
      const body = { source: this.source.value, name, role };
      const { source } = await (await request("POST", `/authoring/${this.slug}/listing`, body)).json();
      if (source !== this.source.value) this.source.value = source;
      Object.assign(this.#all.find((file) => file.name === name), { role });
    } finally {
      this.value = this.#all;
    }
  }

  async #remove(file) {
    if (file.role !== "unused") await this.#list(file.name, "unused");
    this.value = this.#all.filter(({ name }) => name !== file.name);
  }

  #show({ name }) {
    const markdown = `![What it shows](${/[ ()]/.test(name) ? `<${name}>` : name})`;
    navigator.clipboard?.writeText(markdown).catch(() => {});
    $("#file-state").textContent = `Paste ${markdown} into the text, and say there what the picture shows.`;
  }

  async #offerOthers() {
    const others = [];
    for (let page = "/api/v1/files"; page; ) {
      const response = await request("GET", page);
      others.push(...(await response.json()).filter(({ problem }) => problem !== this.slug));
      page = response.headers.get("Link")?.match(/\/api\/[^>]+/)[0];
    }
    const options = others.map((file) => new Option(`${file.problem}: ${file.name}`, JSON.stringify(file)));
    const prompt = Object.assign(new Option("Choose a file", "", true, true), { disabled: true });
    $("#other-files").replaceChildren(prompt, ...options);
    $("#other-files").hidden = !others.length;
    $("#file-state").textContent = others.length ? "" : "Your other problems have no files.";
    $("#other-files").focus();
  }

  async #edit(file) {
    const bytes = await (await request("GET", this.#address(file))).arrayBuffer();
    let text;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      throw refusal(`${file.name} is not UTF-8 text. Download it, change it, and add it again.`);
    }
    this.#open(file.name, text);
  }

  #open(name, text) {
    if (!this.#close()) return;
    $("#file-editor").hidden = false;
    Object.assign($("#file-name"), { value: name, readOnly: Boolean(name) });
    // A new field, so that Undo cannot bring back another file's text.
    $("#file-text").replaceChildren();
    $("#file-text").dataset.answer = text;
    this.#field = codeField($("#file-text"), () => {});
    this.#opened = this.#field.value;
    if (name) this.#field.reveal(1);
    else $("#file-name").focus();
  }

  #close() {
    if (this.isBeingEdited && !confirm("Discard your changes to the file that is open?")) return false;
    return ($("#file-editor").hidden = true);
  }

  async #keepText() {
    const [name, text] = [$("#file-name").value.trim(), this.#field.value];
    if (!name) throw refusal("Give the file a name, such as helpers.py.");
    if (!$("#file-name").readOnly && this.#all.some((file) => file.name === name)) {
      throw refusal(`This problem has a file called ${name} already.`);
    }
    await this.#add(name, new Blob([text]));
    this.#opened = text;
    $("#file-editor").hidden = !this.isBeingEdited;
  }
}
