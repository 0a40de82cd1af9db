// The problem page: its fields, the draft, and running and submitting.
import { Draft } from "./draft.js";
import { outcome, present, swap } from "./feedback.js";
import { Form } from "./form.js";
import { explain, isPassing, pause, request } from "./http.js";

const RETRIES = 5;
const SAVE_STATES = { saving: "Saving…", saved: "Draft saved", unsaved: "Not saved yet.", conflict: "Not saved" };

const $ = (selector) => document.querySelector(selector);
const { attempt, revision } = $("#workspace").dataset;

const form = await Form.load(`/api/v1/attempts/${attempt}/preview`, (part) => {
  outcome(part)?.classList.add("stale");
  draft.changed();
});

const draft = new Draft(attempt, Number(revision), form, (state, cause = "") => {
  $("#save-state").textContent = `${SAVE_STATES[state]} ${cause}`;
  $("#save-state").dataset.state = state;
  if (state !== "saving") $("#conflict").hidden = state !== "conflict";
});

draft.recover();

/** For requests that are safe to repeat, which should outlast a restart of the server. */
async function persistently(send) {
  for (let tries = 1; ; tries++) {
    try {
      return await send();
    } catch (error) {
      if (!isPassing(error) || tries === RETRIES) throw error;
      await pause(1000 * tries);
    }
  }
}

async function showFeedback(submission) {
  for (;;) {
    const response = await persistently(() => request("GET", `/submissions/${submission}/feedback`));
    if (response.status !== 204) return present(form, response);
    await pause(1000);
  }
}

async function runExamples() {
  const response = await request("POST", `/attempts/${attempt}/examples`, { answers: form.answers });
  await present(form, response);
}

let last = { text: null, key: null };

async function submit() {
  // The key changes only with the answers, so a double click or a retry is one submission.
  const { answers } = form;
  const text = JSON.stringify(answers);
  if (text !== last.text) last = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const headers = { "Idempotency-Key": last.key };
  const url = `/api/v1/attempts/${attempt}/submissions`;
  const response = await persistently(() => request("POST", url, { answers }, { headers }));
  await showFeedback((await response.json()).id);
  if ($("#feedback .verdict.fault")) last.text = null; // so that it can be tried again
  await showHistory();
}

async function showHistory() {
  await swap($("#history"), await request("GET", `/attempts/${attempt}/history`));
}

async function restore(submission) {
  const response = await request("GET", `/api/v1/submissions/${submission}`);
  form.answers = (await response.json()).answers;
  draft.changed();
}

let busy = false;

/** One thing at a time, with any failure shown in words. */
async function act(action) {
  if (busy) return;
  busy = $("#workspace").ariaBusy = true;
  $("#trouble").hidden = true;
  try {
    await action();
  } catch (error) {
    $("#trouble").textContent = `${explain(error)} Your work is kept.`;
    $("#trouble").hidden = false;
  } finally {
    busy = $("#workspace").ariaBusy = false;
  }
}

const ACTIONS = { run: runExamples, submit, restore, show: showFeedback, resolve: (winner) => draft.resolve(winner) };

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) act(() => ACTIONS[button.dataset.action](button.value));
});

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  if (event.key === "Enter") act(event.shiftKey || !$("[data-action=run]") ? submit : runExamples);
  else if (event.key === "s") draft.save();
  else return;
  event.preventDefault();
});

if (/Mac|iPad/.test(navigator.platform)) {
  for (const key of document.querySelectorAll("kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}

const pending = $("#history [data-pending]");
if (pending) {
  act(async () => {
    await showFeedback(pending.value);
    await showHistory();
  });
}
