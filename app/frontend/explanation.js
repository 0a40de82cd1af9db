// Why code is wrong is found after its mark. It is filled in here, in room that was kept for it.
import { enhance } from "./enhance.js";
import { isPassing, pause, request } from "./http.js";

const MAX_ASKS = 20;
const NOTHING_FOUND = "We could not tell the cause. Start from the failing test below.";
const NOT_YET = "The cause has not been found yet. Reload the page to look again.";

const slotsOf = (root, submission) => [...root.querySelectorAll(`.why[data-awaited="${submission}"]`)];
const muted = (textContent) => Object.assign(document.createElement("p"), { className: "muted", textContent });

/** Completes each explanation that is awaited in `root`. `onArrival` is given its part's section. */
export async function awaitExplanations(root, onArrival) {
  const awaited = [...root.querySelectorAll(".why[data-awaited]")].map(({ dataset }) => dataset.awaited);
  for (const submission of new Set(awaited)) await follow(root, submission, onArrival);
}

async function follow(root, submission, onArrival) {
  for (let asks = 0; asks < MAX_ASKS; asks++) {
    await pause(500 * asks);
    if (!slotsOf(root, submission).length) return;
    try {
      const html = await (await request("GET", `/submissions/${submission}/explanation`)).text();
      const fresh = new DOMParser().parseFromString(html, "text/html");
      for (const slot of slotsOf(root, submission)) {
        await fill(slot, fresh);
        onArrival?.(slot.closest("section"));
      }
    } catch (error) {
      if (!isPassing(error)) break;
    }
  }
  for (const slot of slotsOf(root, submission)) slot.querySelector(".looking")?.replaceWith(muted(NOT_YET));
}

async function fill(slot, fresh) {
  const section = slot.closest("section");
  const found = fresh.querySelector(`section[data-part="${CSS.escape(section.dataset.part)}"]`);
  const why = found?.querySelector(".why") ?? document.createElement("div"); // it may have been regraded
  // A screen reader would say it all again.
  if (why.dataset.awaited && why.dataset.owed === slot.dataset.owed) return;
  await enhance(why);
  const before = slot.offsetHeight;
  slot.replaceChildren(...(why.children.length ? why.children : [muted(NOTHING_FOUND)]));
  if (why.dataset.awaited) slot.dataset.owed = why.dataset.owed;
  else delete slot.dataset.awaited;
  // It never shrinks, and if it must grow, what is under it glides down.
  slot.style.minHeight = `${before}px`;
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
    slot.animate({ height: [`${before}px`, `${slot.offsetHeight}px`] }, { duration: 250, easing: "ease-out" });
  }
  const stages = found?.querySelector(".stages");
  if (stages && !section.querySelector(".stages")) section.querySelector(".case")?.append(stages);
}
