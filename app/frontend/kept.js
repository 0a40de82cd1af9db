// What this browser holds because the server has not had it: changes to drafts, and flags.
// Any page sends them, except for the questions that it shows, which take theirs over.
import { isPassing, pause, request } from "./http.js";
import { withStorage } from "./storage.js";

const RETRY_DELAY = 2000;

// A tab locks its key while it is open. The keys are listed first, so none is newer than the locks.
// Over plain HTTP there are no locks, and an open tab's work is taken over too.
const KEYS = (withStorage(Object.keys) ?? []).filter((key) => /^(draft|flag):/.test(key));
const openTabs = async () => new Set((await navigator.locks?.query().catch(() => null))?.held.map((lock) => lock.name));
const OPEN_TABS = await openTabs();

const attemptOf = (key) => key.split(":")[1];

export const keep = (key, value) => withStorage((storage) => storage.setItem(key, JSON.stringify(value)));
export const forget = (key) => withStorage((storage) => storage.removeItem(key));
export const recall = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

/** A request's body. An earlier release kept the whole draft instead. */
function changesAt(key) {
  const kept = recall(key);
  if (!kept?.answers) return kept;
  return { parts: Object.fromEntries(Object.entries(kept.answers).map(([part, text]) => [part, { text, revision: kept.revision }])) };
}

/** Hands `take` the changes that each closed tab left for this attempt. */
export function takeOver(attempt, take) {
  for (const key of KEYS.filter((key) => key.startsWith(`draft:${attempt}:`) && !OPEN_TABS.has(key))) {
    const changes = changesAt(key);
    forget(key);
    if (changes) take(changes);
  }
}

/** True once there is nothing more that this page can do for it. */
async function send(key) {
  const [isFlag, url] = [key.startsWith("flag:"), `/api/v1/attempts/${attemptOf(key)}`];
  const body = isFlag ? recall(key) : changesAt(key);
  if (!body) return true;
  try {
    const reply = await (isFlag ? request("PUT", `${url}/flag`, body) : request("PATCH", `${url}/draft`, body));
    if (!isFlag && (await reply.json()).clashes.length) return true; // its own page will show both
  } catch (error) {
    if (!error.details?.late) return !isPassing(error);
  }
  forget(key);
  dispatchEvent(new CustomEvent("delivered", { detail: attemptOf(key) }));
  return true;
}

async function sendAll() {
  const shown = [...document.querySelectorAll(".workspace")].map(({ dataset }) => dataset.attempt);
  const waiting = new Set(KEYS.filter((key) => !shown.includes(attemptOf(key))));
  while (waiting.size) {
    const open = await openTabs();
    for (const key of waiting) if (open.has(key) ? !recall(key) : await send(key)) waiting.delete(key);
    if (waiting.size) await pause(RETRY_DELAY);
  }
}

let sending;

/** Resolves once all is sent. The window hears of each attempt that is `delivered`. */
export const sendKept = () => (sending ??= sendAll());
