// A running exam: the countdown, moving between questions, and finishing.
import { Countdown } from "./countdown.js";
import { Desk } from "./desk.js";
import { explain, isPassing, pause, request } from "./http.js";

const LAST_SECONDS = 3; // in which every key press is saved at once
const RETRY_DELAY = 2000;
const WARNINGS = [300, 60];

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const { exam, seconds } = $("#main").dataset;
const [sections, links] = [all(".question"), all(".exam-bar nav a")];
const desks = []; // by place, with a gap for any that has not loaded

let before = Number(seconds); // what was left at the last tick
let leaving = false;

const place = () => Math.min(Math.max(Number(location.hash.slice(2)) || 1, 1), sections.length) - 1;
const isFlagged = (index) => sections[index].querySelector("[data-action=flag]").ariaPressed === "true";

function showQuestion() {
  sections.forEach((section, index) => (section.hidden = index !== place()));
  links.forEach((link, index) => (link.ariaCurrent = index === place() ? "step" : null));
  links[place()].scrollIntoView({ block: "nearest", inline: "center" });
}

function showState() {
  desks.forEach((desk, index) => {
    const { progress } = desk.form;
    links[index].className = `${progress} ${isFlagged(index) ? "flagged" : ""}`;
    links[index].ariaLabel = `Question ${index + 1}, ${progress}${isFlagged(index) ? ", flagged" : ""}`;
  });
  const worst = ["conflict", "unsaved", "late", "saving"].flatMap((state) => desks.filter((desk) => desk.state === state))[0];
  const text = {
    conflict: `Question ${desks.indexOf(worst) + 1} is not saved`,
    unsaved: before ? `Not saved yet. ${worst?.cause} Keep going.` : "Unsent text will be kept, unmarked",
    late: "The exam has ended",
    saving: "Saving…",
  }[worst?.state] ?? "All answers saved";
  if ($("#save-state").textContent !== text) $("#save-state").textContent = text;
  $("#save-state").dataset.state = worst?.state ?? "saved";
  if (worst?.state === "late") clock.synchronise();
}

function tick(left) {
  const whole = Math.ceil(left);
  const units = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  $("#clock").textContent = units.slice(units[0] ? 0 : 1).map((n, i) => `${n}`.padStart(i ? 2 : 1, "0")).join(":");
  $("#clock").classList.toggle("low", left < WARNINGS[0]);
  const warning = WARNINGS.findLast((at) => before > at && left <= at);
  const notice = left ? warning && `${warning / 60} min left.` : "Time is up. Your saved answers are being marked.";
  if (notice && notice !== $("#time-notice").textContent) Object.assign($("#time-notice"), { textContent: notice, hidden: false });
  if (left && WARNINGS.every((at) => left > at || left < at - 15)) $("#time-notice").hidden = true;
  if (left < LAST_SECONDS && before) desks.forEach((desk) => desk.draft.hurry());
  for (const section of sections) section.inert = !left;
  before = left;
}

const clock = new Countdown(`/exams/${exam}/clock`, Number(seconds), tick, async ({ seconds_left, revisions }) => {
  if (seconds_left) return Promise.allSettled(desks.map((desk) => desk.draft.follow(revisions[desk.attempt])));
  if (leaving) return;
  leaving = true;
  await Promise.all(desks.map((desk) => desk.draft.flush()));
  location.replace(location.pathname);
});

async function askToFinish() {
  await clock.synchronise(); // so that what is handed in is what this tab shows
  const numbers = (test) => desks.flatMap((desk, index) => (test(desk, index) ? index + 1 : [])).join(", ");
  const [open, flagged] = [numbers((desk) => desk.form.progress !== "answered"), numbers((_, index) => isFlagged(index))];
  const unread = numbers((desk) => desk.root.querySelector(".reading .fault"));
  const lines = [unread && `Cannot be read, so would score zero in part: ${unread}.`, open && `Not fully answered: ${open}.`, flagged && `Flagged: ${flagged}.`, "You cannot come back to it."];
  $("#unfinished").textContent = lines.filter(Boolean).join(" ");
  $("#finish .trouble").hidden = true;
  $("#finish").showModal();
}

async function finish() {
  const say = (textContent) => Object.assign($("#finish .trouble"), { textContent, hidden: false });
  await Promise.all(desks.map((desk) => desk.draft.flush()));
  const unsaved = desks.findIndex((desk) => desk && !["saved", "late"].includes(desk.state));
  if (unsaved >= 0) return say(`Question ${unsaved + 1} is not saved yet, so the exam has not been ended.`);
  // When a whole class finishes at once, this takes some seconds.
  const wait = (ending) => {
    $("#unfinished").textContent = ending ? "Your answers are saved. Ending the exam…" : "";
    for (const button of all("#finish button")) button.disabled = ending;
  };
  wait(true);
  try {
    await request("POST", `/exams/${exam}/stop`);
    clock.synchronise();
  } catch (error) {
    wait(false);
    say(explain(error));
  }
}

async function flag(desk, button) {
  button.ariaPressed = button.ariaPressed !== "true";
  showState();
  const send = () => request("PUT", `/api/v1/attempts/${desk.attempt}/flag`, { flagged: button.ariaPressed === "true" });
  while (await send().then(() => false, isPassing)) await pause(RETRY_DELAY);
}

async function load(root, index) {
  try {
    desks[index] = await Desk.load(root, showState);
    showState();
  } catch {
    const textContent = "This question's answer boxes did not load. Reload the page: your answers are kept.";
    root.before(Object.assign(document.createElement("p"), { className: "alert", role: "alert", textContent }));
  }
}

const ACTIONS = {
  askToFinish,
  finish,
  flag,
  run: (desk) => desk.act(() => desk.runExamples()),
  resolve: (desk, button) => desk.act(() => desk.draft.resolve(button.value)),
};

showQuestion();
addEventListener("hashchange", () => {
  showQuestion();
  scrollTo(0, 0);
  sections[place()].querySelector(".title").focus({ preventScroll: true });
});

all(".workspace").forEach(load);
$("[data-action=askToFinish]").disabled = false;

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](desks[place()], button);
});

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  if (event.key === "Enter") sections[place()].querySelector("[data-action=run]")?.click();
  else if (event.key === "s") desks[place()]?.draft.save();
  else return;
  event.preventDefault();
});
