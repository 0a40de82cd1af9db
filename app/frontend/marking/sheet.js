// The desk. Its forms work as they are. This adds the keys, keeps hold of the answer, and brings
// the next one into the page, so that a save which fails leaves the ticks and the comment as they were.
import { enhance } from "../enhance.js";
import { explain, Refused, request } from "../http.js";
import { say, showSum } from "./ticks.js";

const RENEW_MILLISECONDS = 60_000;

const $ = (selector) => document.querySelector(`.marking-desk ${selector}`);
const lines = () => $("[name=comment]").value.split("\n").filter(Boolean);

let busy = false;
let unsaved = false;
let heldAt = -Infinity;

function refresh() {
  showSum($("#mark"));
  for (const button of $(".comments")?.children ?? []) button.ariaPressed = lines().includes(button.value);
}

function changed({ target }) {
  if (target.name === "ticked") $("[name=none]").checked = false;
  if (target.name === "none") for (const tick of $("#mark").querySelectorAll("[name=ticked]")) tick.checked = false;
  unsaved = true;
  refresh();
}

function toggleComment({ target }) {
  const line = target.closest(".comments button")?.value;
  if (!line) return;
  const others = lines().filter((other) => other !== line);
  $("[name=comment]").value = (lines().includes(line) ? others : [...others, line]).join("\n");
  changed({ target });
}

/** Only a marker who is doing something keeps an answer from the others. */
async function keepHold() {
  const main = document.querySelector(".marking-desk");
  if (busy || !main.dataset.hold || Date.now() - heldAt < RENEW_MILLISECONDS) return;
  heldAt = Date.now();
  try {
    await request("POST", main.dataset.hold);
  } catch (error) {
    if (error instanceof Refused && main.isConnected && !$("[role=alert]")) say($("#mark"), explain(error));
  }
}

async function send(event) {
  event.preventDefault();
  const form = event.target;
  if (busy || (form.id === "skip" && unsaved && !confirm("Leave this answer without saving?"))) return;
  if (form.id === "take-back" && !confirm("Take back this mark and its comment, here and on any identical answers?")) return;
  busy = true;
  try {
    const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { Accept: "text/html" } });
    arrive(response, new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch (error) {
    say($("#mark"), `${explain(error)} What you entered is still here, so try again.`);
  } finally {
    busy = false;
  }
}

function arrive(response, page) {
  const next = page.querySelector(".marking-desk");
  if (new URL(response.url).pathname === "/login") return say($("#mark"), "You have been logged out. Log in from another tab, and then save again.");
  if (!next && !response.ok) return say($("#mark"), page.querySelector("main p")?.textContent ?? `The server answered ${response.status}.`);
  unsaved = !response.ok;
  if (!next) return location.assign(response.url);
  for (const details of next.querySelectorAll("details[id]")) details.open = $(`#${details.id}`)?.open ?? details.open;
  document.querySelector(".marking-desk").replaceWith(next);
  if (response.ok) {
    history.pushState(null, "", response.url);
    heldAt = Date.now();
  }
  next.focus({ preventScroll: true });
  refresh();
  // The keys work at once, and do not wait for the maths.
  enhance(next).then(() => $(response.ok ? "#answer" : "[role=alert]")?.scrollIntoView({ block: "nearest" }));
}

function press(event) {
  const { key, target } = event;
  const typing = target.matches("textarea, [type=number]");
  if (key === "Escape" && typing) return document.querySelector(".marking-desk").focus({ preventScroll: true });
  const chord = event.ctrlKey || event.metaKey;
  // Enter on a link or a button means that one, unless the mouse has merely left the focus there.
  const mine = key === "Enter"
    ? chord || !target.matches("textarea, a, summary, button:not(.comments *)")
    : !typing && !chord && !event.altKey;
  const marks = /^\d$/.test(key) && $("[name=marks]");
  const control = marks || $(`#mark [data-key="${CSS.escape(key.length === 1 ? key.toLowerCase() : key)}"]`);
  if (!mine || !control) return;
  event.preventDefault();
  if (event.repeat || busy) return;
  if (marks) {
    marks.focus();
    marks.value = key;
    changed({ target: marks });
  } else if (control.matches("textarea")) control.focus();
  else control.click();
}

if ($("#mark")) {
  document.addEventListener("input", changed);
  document.addEventListener("click", toggleComment);
  document.addEventListener("submit", send, { capture: true }); // before the site's own notice of being offline
  document.addEventListener("keydown", press);
  for (const type of ["keydown", "pointerdown", "wheel"]) document.addEventListener(type, keepHold, { passive: true });
  addEventListener("popstate", () => location.hash || location.reload());
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  refresh();
  keepHold();
}
