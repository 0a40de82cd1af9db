// An instructor's editor: saving versions, checking and publishing.
import { swap } from "./feedback.js";
import { codeField } from "./fields/code.js";
import { digestsOf, Files } from "./files.js";
import { explain, request } from "./http.js";
import { Pane } from "./pane.js";
import { withStorage } from "./storage.js";

const $ = (selector) => document.querySelector(selector);
const { slug } = $("#main").dataset;
const API = `/api/v1/problems/${slug}`;
const UNSAVED = `source:${slug}`;
const KEEP_PRIVATE = `private:${slug}`;

const pane = new Pane(`/authoring/${slug}`);
const editor = codeField($("#source"), edited);
const files = new Files(slug, editor, (change, { saving = true } = {}) =>
  act(async () => {
    await Promise.resolve(change()).finally(edited);
    if (saving) await save();
  }),
);

const inVersion = (list, version) => list.map((file) => ({ ...file, version }));

// The version that the editor's text and files started from.
let base = { version: Number($("#main").dataset.version), etag: $("#main").dataset.etag, source: editor.value };
files.value = inVersion(JSON.parse($("#main").dataset.files), base.version);
base.files = digestsOf(files.value);

const isUnsaved = () => editor.value !== base.source || digestsOf(files.value) !== base.files;

// Whether the author has set the selector since they last published.
let hasChosen = Boolean(withStorage(() => sessionStorage.getItem(KEEP_PRIVATE)));
if (hasChosen) $("#audience").value = "courses";

/** Only a choice of privacy outlasts a reload. */
function choose(chosen) {
  hasChosen = chosen;
  const keep = chosen && $("#audience").value === "courses";
  withStorage(() => (keep ? sessionStorage.setItem(KEEP_PRIVATE, "yes") : sessionStorage.removeItem(KEEP_PRIVATE)));
}

/** A file that does not load cannot be saved, so until it is, this tab keeps it. */
function edited() {
  const unsaved = isUnsaved();
  const entry = JSON.stringify({ base, source: editor.value, files: files.value });
  withStorage(() => (unsaved ? sessionStorage.setItem(UNSAVED, entry) : sessionStorage.removeItem(UNSAVED)));
  $("#save-state").textContent = unsaved ? "Not saved" : `Version ${base.version}`;
}

async function rebase(response, source) {
  const stored = await response.json();
  const [version, etag] = [stored.version, response.headers.get("ETag")];
  base = { version, etag, source: source ?? stored.source, files: digestsOf(files.value) };
  $("#conflict").hidden = true;
  if (files.value.length || stored.files) files.value = inVersion(await files.of(version), version);
  base.files = digestsOf(files.value);
}

async function refresh() {
  edited();
  pane.version = base.version;
  await Promise.all([pane.show(), showState()]);
}

async function showState() {
  await swap($("#state"), await request("GET", `/authoring/${slug}/state?version=${base.version}`));
}

async function save(headers = { "If-Match": base.etag }) {
  const source = editor.value;
  if (!isUnsaved()) return;
  editor.flag();
  await rebase(await request("PUT", API, { source, files: JSON.parse(digestsOf(files.value)) }, { headers }), source);
  await refresh();
}

/** With no number, the latest. */
async function restore(number) {
  const response = await request("GET", `${API}/source${number && `?version=${number}`}`);
  if (number) {
    files.value = inVersion(await files.of(number), number);
    return (editor.value = (await response.json()).source);
  }
  await rebase(response);
  editor.value = base.source;
  await refresh();
}

/** The check goes on without this page, so editing need not wait for it. */
async function follow(version) {
  for (;;) {
    const { check, progress } = await (await request("GET", `${API}/check?version=${version}&wait=0.4`)).json();
    $("#checking").hidden = check !== "running";
    if (check !== "running") return showState();
    $("#checking span").textContent = progress.waiting ? "Waiting for an earlier check" : "Checking";
    if (progress.total) Object.assign($("#checking progress"), { max: progress.total, value: progress.done });
  }
}

async function start(send) {
  await save();
  $("#checking progress").removeAttribute("value");
  await send(base.version).catch((error) => error.details?.report ?? Promise.reject(error));
  follow(base.version).catch(complain);
}

async function publish(version) {
  const check = `${API}/check?version=${version}`;
  // It may have failed only because the host was busy.
  if ((await (await request("GET", check)).json()).check === "failed") await request("POST", check);
  // A tab that merely still reads "For everyone" must not undo a later choice made elsewhere.
  const shown = $("#audience").value;
  const audience = hasChosen || shown === "courses" ? shown : null;
  const send = (headers) => request("POST", `${API}/publish`, { version, audience }, { headers });
  const response = await send({}).catch((error) => {
    if (!error.details?.affected) throw error;
    if (confirm(`${error.message} Publish it even so?`)) return send({ Confirm: "true" });
    throw error;
  });
  $("#audience").value = audience ?? (await response.json()).default_audience;
  choose(false);
}

function complain(error) {
  $("#conflict").hidden = error.status !== 412;
  if (error.status === 412) return;
  Object.assign($("#trouble"), { textContent: explain(error), hidden: false });
  if (error.details?.line) editor.flag(error.details.line, error.message, { reveal: true });
}

const ACTIONS = {
  save: () => save(),
  overwrite: () => save({}),
  restore,
  check: () => start((version) => request("POST", `${API}/check?version=${version}`)),
  cancel: () => request("DELETE", `${API}/check`),
  publish: () => start(publish),
  retire: () => request("POST", `${API}/retire`).then(showState),
  line: (line, button) => editor.flag(Number(line), button.parentNode.querySelector("p").textContent, { reveal: true }),
  seed: (seed) => pane.show(seed),
};

let queue = Promise.resolve();

function act(action) {
  $("#trouble").hidden = true;
  queue = queue.then(action).catch(complain);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) act(() => ACTIONS[button.dataset.action](button.value, button));
});

$("#audience").addEventListener("change", () => choose(true));

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (event.target.closest("#file-editor")) $("[data-file=keep]").click();
  else act(ACTIONS.save);
});

addEventListener("beforeunload", (event) => (isUnsaved() || files.isBeingEdited) && event.preventDefault());

const kept = withStorage(() => JSON.parse(sessionStorage.getItem(UNSAVED)));
if (kept) {
  base = { ...base, ...kept.base };
  files.value = kept.files ?? files.value;
  editor.value = kept.source;
}
act(refresh);
follow(base.version).catch(complain);
