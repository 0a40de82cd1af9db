// A running exam: the countdown, moving between questions, and finishing.
import { showAnnouncements } from "./announcements.js";
import { Countdown } from "./countdown.js";
import { Desk } from "./desk.js";
import { explain, isPassing, pause, request } from "./http.js";
import { forget, keep, recall } from "./kept.js";
import { isUnreadable } from "./unreadable.js";

const LAST_SECONDS = 3; // in which every key press is saved at once
const RETRY_DELAY = 2000;
const WARNINGS = [300, 60];

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const { exam, seconds, ends } = $("#main").dataset;
const [sections, links] = [all(".question"), all(".exam-bar nav a")];
const desks = []; // by place, with a gap for any that has not loaded

let before = Number(seconds); // what was left at the last tick
let leaving = false;
let isOver = false; // then the paper is no longer on the page
let trouble = null; // the last time that the server was asked for the time
let asked = 0; // times that Finish has been pressed

const place = () => Math.min(Math.max(Number(location.hash.slice(2)) || 1, 1), sections.length) - 1;
const flagButton = (index) => sections[index].querySelector("[data-action=flag]");
const isFlagged = (index) => flagButton(index).ariaPressed === "true";
const numbers = (test) => desks.flatMap((desk, index) => (test(desk, index) ? index + 1 : [])).join(", ");
const unsaved = () => numbers((desk) => !["saved", "late"].includes(desk.state));
const flush = () => Promise.all(desks.map((desk) => desk.draft.flush()));

function showQuestion() {
  sections.forEach((section, index) => (section.hidden = index !== place()));
  links.forEach((link, index) => (link.ariaCurrent = index === place() ? "step" : null));
  links[place()].scrollIntoView({ block: "nearest", inline: "center" });
}

function showState() {
  if (isOver) return;
  desks.forEach((desk, index) => {
    const { progress } = desk.form;
    links[index].className = `${progress} ${isFlagged(index) ? "flagged" : ""}`;
    links[index].ariaLabel = `Question ${index + 1}, ${progress}${isFlagged(index) ? ", flagged" : ""}`;
  });
  const worst = ["conflict", "unsaved", "late", "saving"].flatMap((state) => desks.filter((desk) => desk.state === state))[0];
  const text = {
    conflict: `Question ${desks.indexOf(worst) + 1} is not saved`,
    unsaved: before ? `Not saved yet. ${worst?.cause} Keep going.` : "Unsent text is kept in this browser",
    late: "The exam has ended",
    saving: "Saving…",
  }[worst?.state] ?? "All answers saved";
  const isNews = $("#save-state").textContent !== text;
  if (isNews) $("#save-state").textContent = text;
  $("#save-state").dataset.state = worst?.state ?? "saved";
  // The clock says whether the exam has ended, and whether this tab is logged in.
  if (worst?.state === "late" || (isNews && (trouble ? !worst : worst?.state === "unsaved"))) clock.synchronise();
}

function tick(left) {
  const whole = Math.ceil(left);
  const units = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  $("#clock").textContent = units.slice(units[0] ? 0 : 1).map((n, i) => `${n}`.padStart(i ? 2 : 1, "0")).join(":");
  $("#clock").classList.toggle("low", left < WARNINGS[0]);
  const warning = WARNINGS.findLast((at) => before > at && left <= at);
  const ending = trouble ? `${explain(trouble)} Keep this page open, and it will hand over what you typed.` : "Your saved answers are being handed in.";
  const notice = left ? warning && `${warning / 60} min left.` : `Time is up. ${ending}`;
  if (notice && notice !== $("#time-notice").textContent) Object.assign($("#time-notice"), { textContent: notice, hidden: false });
  if (left && WARNINGS.every((at) => left > at || left < at - 15)) $("#time-notice").hidden = true;
  if (left < LAST_SECONDS && before) desks.forEach((desk) => desk.draft.hurry());
  for (const section of sections) section.inert = !left;
  before = left;
}

async function onNews({ seconds_left, ends_at, revisions, announced, withheld }) {
  showAnnouncements($("#announcements"), announced);
  const added = Math.round((new Date(ends_at) - new Date(ends)) / 60000);
  Object.assign($("#more-time"), { textContent: `You have been given ${added} more min.`, hidden: added < 1 });
  trouble = null;
  $("#logged-out").hidden = true;
  if (seconds_left) return Promise.allSettled(desks.map((desk) => desk.draft.follow(revisions[desk.attempt])));
  await showEnd(withheld);
}

/** With its marks withheld there is no more to say, so a whole class need not each load a page. */
async function showEnd(withheld) {
  if (leaving) return;
  leaving = true;
  await flush();
  if (!withheld || desks.some(({ state }) => state !== "saved")) return location.replace(location.pathname);
  clock.stop();
  history.replaceState(null, "", location.pathname);
  $("#finish").close();
  $("#leave").remove();
  $("#main").replaceWith($("#ended").content);
  $("#withheld").textContent = withheld;
  $("#main h1").focus();
  isOver = true;
}

function onTrouble(error) {
  trouble = error;
  $("#logged-out").hidden = error.status !== 401;
  if (before || isPassing(error) || leaving) return;
  leaving = true; // waiting would not help. The next page asks for a log-in, and then hands over
  location.replace(location.pathname);
}

const clock = new Countdown(`/exams/${exam}/clock`, Number(seconds), tick, onNews, onTrouble);

async function askToFinish() {
  await clock.synchronise(); // so that what is handed in is what this tab shows
  if (isOver) return;
  const [open, flagged] = [numbers((desk) => desk.form.progress !== "answered"), numbers((_, index) => isFlagged(index))];
  const lines = [open && `Not fully answered: ${open}.`, flagged && `Flagged: ${flagged}.`, "Once it has ended, you cannot change your answers."];
  $("#unfinished").textContent = lines.filter(Boolean).join(" ");
  $("#finish .trouble").hidden = true;
  $("#finish").showModal();

  const [turn, report] = [++asked, $("#unreadable")];
  Object.assign(report, { textContent: "Checking that your answers can be read…", className: "muted" });
  const found = await Promise.all(desks.map(isUnreadable));
  if (turn !== asked || isOver) return;
  const [unread, unchecked] = [true, null].map((outcome) => numbers((_, index) => found[index] === outcome));
  const warnings = [unread && `Cannot be read, so would score zero in part: ${unread}.`, unchecked && `Could not be checked: ${unchecked}.`];
  const warning = warnings.filter(Boolean).join(" ");
  Object.assign(report, { textContent: warning || "All that you have written can be read.", className: warning ? "alert partial" : "muted" });
}

async function finish() {
  const say = (textContent) => Object.assign($("#finish .trouble"), { textContent, hidden: false });
  await flush();
  if (isOver) return;
  if (unsaved()) return say(`Not saved yet: question ${unsaved()}. So the exam has not been ended.`);
  // When a whole class finishes at once, this takes some seconds.
  const wait = (ending) => {
    $("#unfinished").textContent = ending ? "Your answers are saved. Ending the exam…" : "";
    for (const button of all("#finish button")) button.disabled = ending;
  };
  wait(true);
  try {
    const { withheld } = await (await request("POST", `/exams/${exam}/stop`)).json();
    if (withheld) showEnd(withheld);
    else clock.synchronise();
  } catch (error) {
    if (isOver) return;
    wait(false);
    say(explain(error));
  }
}

async function leave(event) {
  const { href } = event.currentTarget;
  event.preventDefault();
  await Promise.race([flush(), pause(RETRY_DELAY)]);
  const warning = `Not saved yet: question ${unsaved()}. This browser keeps the text, and sends it from the next page of Gradrill that loads. It counts only if that is before time is up. Leave anyway?`;
  if (unsaved() && !confirm(warning)) return;
  leaving = true;
  location.assign(href);
}

async function setFlag(index, flagged) {
  const { attempt } = desks[index];
  flagButton(index).ariaPressed = flagged;
  keep(`flag:${attempt}`, { flagged });
  showState();
  const send = () => request("PUT", `/api/v1/attempts/${attempt}/flag`, { flagged });
  while (isFlagged(index) === flagged) {
    const error = await send().then(() => null, (error) => error);
    if (!error && isFlagged(index) === flagged) forget(`flag:${attempt}`);
    if (!error || !isPassing(error)) return;
    await pause(RETRY_DELAY);
  }
}

async function load(root, index) {
  try {
    const desk = (desks[index] = await Desk.load(root, showState));
    for (const [part, text] of JSON.parse(sections[index].dataset.late).flatMap(Object.entries)) {
      desk.draft.offer(part, text, "This arrived after the end, so it is not part of your answer", { lasting: false });
    }
    const kept = recall(`flag:${desk.attempt}`);
    if (kept) setFlag(index, kept.flagged);
    showState();
  } catch {
    const textContent = "This question's answer boxes did not load. Reload the page: your answers are kept.";
    root.before(Object.assign(document.createElement("p"), { className: "alert", role: "alert", textContent }));
  }
}

const ACTIONS = {
  askToFinish,
  finish,
  flag: () => setFlag(place(), !isFlagged(place())),
  run: (desk) => desk.act(() => desk.runExamples()),
  resolve: (desk, button) => desk.act(() => desk.draft.resolve(button.value)),
};

showQuestion();
showAnnouncements($("#announcements"), JSON.parse($("#announcements").dataset.announced));
addEventListener("hashchange", () => {
  if (isOver) return;
  showQuestion();
  scrollTo(0, 0);
  sections[place()].querySelector(".title").focus({ preventScroll: true });
});

all(".workspace").forEach(load);
$("#leave").addEventListener("click", leave);
addEventListener("beforeunload", (event) => {
  flush();
  if (!leaving && desks.some(({ state }) => ["unsaved", "conflict"].includes(state))) event.preventDefault();
});
$("[data-action=askToFinish]").disabled = false;

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](desks[place()], button);
});

document.addEventListener("keydown", (event) => {
  if (isOver || (!event.ctrlKey && !event.metaKey)) return;
  if (event.key === "Enter") sections[place()].querySelector("[data-action=run]")?.click();
  else if (event.key === "s") desks[place()]?.draft.save();
  else return;
  event.preventDefault();
});
