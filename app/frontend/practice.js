// The problem page: submitting, hints, the solution and earlier submissions.
import { Desk } from "./desk.js";
import { awaitExplanations } from "./explanation.js";
import { outcome, showFirst, swap } from "./feedback.js";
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

/** Given a part, checks that alone. */
async function submit(part) {
  if (!part && form.fields.size > 1) await draft.catchUp(); // or a stale tab would undo newer answers
  // A part that has not been reached uses no try.
  const parts = part ? [part] : form.progress === "started" ? form.answered : undefined;
  const body = { answers: form.answers, parts };
  // The key changes only with the answers, so a double click or a retry is one submission.
  const text = JSON.stringify(body);
  if (text !== last.text) last = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const headers = { "Idempotency-Key": last.key };
  const url = `/api/v1/attempts/${attempt}/submissions`;
  const response = await persistently(() => request("POST", url, body, { headers }));
  await showFeedback((await response.json()).id);
  if ($(".result .verdict.fault")) last.text = null; // so that it can be tried again
  const own = part && outcome(desk.root, part).firstElementChild;
  if (part && !own) desk.say($(".result").innerText);
  if (!part) showFirst(desk.root);
  await refresh();
  own?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  if (!part && $(".solution")) $("#another")?.focus({ preventScroll: true });
}

const refresh = () => Promise.all([showHistory(), showHelp()]);

async function showHistory() {
  await swap($("#history"), await request("GET", `/attempts/${attempt}/history`));
}

async function show(submission, button) {
  const panel = button.parentElement.querySelector(".earlier");
  if (panel.hidden) await swap(panel, await request("GET", `/submissions/${submission}`));
  if (panel.hidden) awaitExplanations(panel);
  button.ariaExpanded = panel.hidden;
  panel.hidden = !panel.hidden;
}

/** What it replaces stays under each part, to be swapped back. */
async function restore(submission) {
  const { answers } = await (await request("GET", `/api/v1/submissions/${submission}`)).json();
  for (const [part, field] of form.fields) {
    const before = field.value;
    if (!answers[part]?.trim() || answers[part] === before) continue;
    field.value = answers[part];
    draft.offer(part, before, "Before you restored");
    outcome(desk.root, part)?.classList.add("stale");
  }
  draft.changed();
}

async function showHelp() {
  await swap($("#help"), await request("GET", `/attempts/${attempt}/help`));
  placeHelp();
  if ($("#tries")) $("#tries").textContent = $("#allowance").dataset.brief;
}

function placeHelp() {
  for (const fresh of document.querySelectorAll("#help .part-help")) {
    const old = $(`.part > .part-help[data-part="${CSS.escape(fresh.dataset.part)}"]`);
    const hadFocus = old.contains(document.activeElement);
    if (old.querySelector("details")?.open) fresh.querySelector("details")?.setAttribute("open", "");
    old.replaceWith(fresh);
    if (hadFocus) fresh.querySelector("[data-action=check]").focus({ preventScroll: true });
  }
}

/** Asks for a hint or a solution, and moves to it. */
async function help(path, button) {
  if (button.dataset.ask && !confirm(button.dataset.ask)) return;
  const within = button.closest(".part") ?? $("#help");
  await request("POST", `/api/v1/attempts/${attempt}/${path}`);
  await showHelp();
  [...within.querySelectorAll(".hint, .solution, .part-solution > summary")].at(-1)?.focus();
}

const act = (action, from) => desk.act(() => shown.then(action), from);
const runExamples = () => desk.runExamples();
const ACTIONS = {
  run: runExamples,
  submit: () => submit(),
  check: submit,
  restore,
  show,
  resolve: (winner) => draft.resolve(winner),
  hint: help,
  giveUp: help,
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  const action = ACTIONS[button?.dataset.action];
  if (action) act(() => action(button.value, current(button)), button);
});

/** A button may be drawn again while its action waits. */
function current(button) {
  const twins = [...document.querySelectorAll(`[data-action="${button.dataset.action}"]`)];
  return twins.includes(button) ? button : (twins.find(({ value }) => value === button.value) ?? button);
}

function onEnter({ shiftKey, target }) {
  const field = target.closest(".field")?.dataset;
  if (shiftKey) return submit();
  if (field && field.kind !== "code" && form.fields.size > 1) return submit(field.part);
  return $("[data-action=run]") ? runExamples() : submit();
}

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) {
    const typing = event.target.closest(".field");
    const wanted = event.altKey ? event.code === "KeyN" : event.key.toLowerCase() === "n" && !typing && $(".solution");
    if (!wanted || event.repeat) return;
    event.preventDefault();
    return $("#another")?.click();
  }
  if (event.key === "Enter") act(() => onEnter(event), event.shiftKey ? null : event.target);
  else if (event.key === "s") draft.save();
  else return;
  event.preventDefault();
});

/** The verdicts on the answers that were last sent. */
async function showStanding() {
  const standing = $("#history [data-standing]")?.dataset.standing;
  if (!standing) return;
  await showFeedback(standing);
  await refresh();
}

document.addEventListener("marked", () => act(showStanding)); // by hand
placeHelp();
const shown = showStanding().catch(() => {});
