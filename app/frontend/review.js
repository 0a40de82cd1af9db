// A sitting that has ended or been interrupted. What this browser could not send in time goes now.
import { awaitExplanations } from "./explanation.js";
import { isPassing, pause, request } from "./http.js";
import { sendKept } from "./kept.js";

const POLL_DELAY = 3000;

const { interrupted } = document.querySelector("#main").dataset;
const questions = [...document.querySelectorAll("[data-attempt]")];
questions.find(({ id }) => `#${id}` === location.hash)?.setAttribute("open", "");

/** Totals and badges change with a self-mark. What the student has open stays as it is. */
async function refreshMarks() {
  const page = new DOMParser().parseFromString(await (await request("GET", location.pathname)).text(), "text/html");
  for (const old of document.querySelectorAll("[data-refresh]")) {
    old.replaceWith(page.querySelector(`[data-refresh="${CSS.escape(old.dataset.refresh)}"]`) ?? old);
  }
}

async function awaitDecision() {
  for (;;) {
    await pause(POLL_DELAY);
    const clock = await request("GET", `/exams/${interrupted}/clock`).then((reply) => reply.json(), (error) => (error.status === 401 ? {} : null));
    if (clock && !clock.interrupted) return location.reload();
  }
}

async function handOver() {
  await sendKept();
  while (await request("POST", `/exams/${interrupted}/handed-over`).then(() => false, isPassing)) await pause(POLL_DELAY);
  await refreshMarks();
  document.querySelector("#handing-over").textContent = "This browser has handed over everything that it held.";
}

if (interrupted) {
  awaitDecision();
  handOver().catch(() => location.reload());
} else {
  document.addEventListener("marked", () => refreshMarks().catch(() => {}));
  // The next page sends whatever is left.
  addEventListener("delivered", ({ detail }) => questions.some(({ dataset }) => dataset.attempt === detail) && location.reload());
  sendKept();
  awaitExplanations(document);
}
