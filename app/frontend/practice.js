// The problem page: submitting, hints, the solution and earlier submissions.
import { Desk } from "./desk.js";
import { swap } from "./feedback.js";
import { explain, isPassing, pause, request } from "./http.js";

const RETRIES = 5;
const SAVE_STATES = { saving: "Saving…", saved: "Draft saved", unsaved: "Not saved yet.", conflict: "Not saved" };

const $ = (selector) => document.querySelector(selector);

const desk = await Desk.load($(".workspace"), ({ state, cause }) => {
  $("#save-state").textContent = `${SAVE_STATES[state]} ${cause}`;
  $("#save-state").dataset.state = state;
});
const { attempt, form, draft } = desk;

/** For requests that are safe to repeat, which should outlast a restart or a busy spell. */
async function persistently(send) {
  for (let tries = 1; ; tries++) {
    try {
      return await send();
    } catch (error) {
      if (!isPassing(error) || (tries >= RETRIES && !error.retryAfter)) throw error;
      desk.say(`${explain(error)} Your answer is kept, and we are trying again.`);
      // Spread out, so that a whole class does not come back in the same instant.
      await pause(1000 * (error.retryAfter || tries) * (1 + Math.random() / 2));
      desk.say("");
    }
  }
}

async function showFeedback(submission) {
  for (;;) {
    const response = await persistently(() => request("GET", `/submissions/${submission}/feedback`));
    if (response.status !== 204) return desk.present(response);
    await pause(1000);
  }
}

let last = { text: null, key: null };

async function submit() {
  const costs = $("#tries")?.textContent;
  if (costs && form.progress === "started" && !confirm("Some parts are blank, and this uses a try. Submit anyway?")) return;
  // The key changes only with the answers, so a double click or a retry is one submission.
  const { answers } = form;
  const text = JSON.stringify(answers);
  if (text !== last.text) last = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const headers = { "Idempotency-Key": last.key };
  const url = `/api/v1/attempts/${attempt}/submissions`;
  const response = await persistently(() => request("POST", url, { answers }, { headers }));
  await showFeedback((await response.json()).id);
  if ($(".result .verdict.fault")) last.text = null; // so that it can be tried again
  await Promise.all([showHistory(), showHelp()]);
  if ($(".result .verdict.correct")) $("#another")?.focus({ preventScroll: true });
}

async function showHistory() {
  await swap($("#history"), await request("GET", `/attempts/${attempt}/history`));
}

async function restore(submission) {
  const response = await request("GET", `/api/v1/submissions/${submission}`);
  form.answers = (await response.json()).answers;
  draft.changed();
}

async function showHelp() {
  await swap($("#help"), await request("GET", `/attempts/${attempt}/help`));
  if ($("#tries")) $("#tries").textContent = $("#allowance").dataset.brief;
}

async function hint(number) {
  await request("POST", `/api/v1/attempts/${attempt}/hints/${number}`);
  await showHelp();
  [...document.querySelectorAll(".hint")].at(-1)?.focus();
}

async function giveUp(consequence) {
  if (!confirm(`See the solution? ${consequence}`)) return;
  await request("POST", `/api/v1/attempts/${attempt}/solution`);
  await showHelp();
  $(".solution").focus();
}

const act = (action) => desk.act(action);
const runExamples = () => desk.runExamples();
const resolve = (winner) => draft.resolve(winner);
const ACTIONS = { run: runExamples, submit, restore, show: showFeedback, resolve, hint, giveUp };

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) act(() => ACTIONS[button.dataset.action](button.value));
});

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) {
    const typing = event.target.closest(".field");
    const wanted = event.altKey ? event.code === "KeyN" : event.key.toLowerCase() === "n" && !typing && $(".solution");
    if (!wanted || event.repeat) return;
    event.preventDefault();
    return $("#another")?.click();
  }
  if (event.key === "Enter") act(event.shiftKey || !$("[data-action=run]") ? submit : runExamples);
  else if (event.key === "s") draft.save();
  else return;
  event.preventDefault();
});

const pending = $("#history [data-pending]");
if (pending) {
  act(async () => {
    await showFeedback(pending.value);
    await showHistory();
  });
}
