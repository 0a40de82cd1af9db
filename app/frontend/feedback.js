import { enhance } from "./enhance.js";
import { awaitExplanations } from "./explanation.js";

export const outcome = (root, part) => root.querySelector(`.outcome[data-part="${CSS.escape(part)}"]`);

export async function swap(target, response) {
  target.innerHTML = await response.text();
  await enhance(target);
}

/** Puts each part's feedback under that part, where the page has a place for it. */
export async function present(root, form, response) {
  const $ = (selector) => root.querySelector(selector);
  await swap($(".result"), response);
  // A run of the examples, or an answer that cannot be read, leaves the other parts' verdicts be.
  const isWhole = $(".result [data-whole]");
  for (const [part, field] of form.fields) {
    const section = $(`.result [data-part="${CSS.escape(part)}"]`);
    if (!section && !isWhole && !outcome(root, part)?.querySelector(".unreadable")) continue;
    const isStale = (section?.dataset.given ?? field.value).trim() !== field.value.trim();
    pointTo(field, section);
    field.flag?.(isStale ? 0 : Number(section?.dataset.line), section?.dataset.message);
    field.checked?.(section);
    outcome(root, part)?.replaceChildren(section ?? "");
    outcome(root, part)?.classList.toggle("stale", isStale);
  }
  awaitExplanations(root, (section) => section.closest(".result, .outcome") && pointTo(form.fields.get(section.dataset.part), section));
}

/** Marks in the editor the lines that this feedback points to, if it still has the same code. */
function pointTo(field, section) {
  if (!field?.point) return;
  const lines = (code) => code.replaceAll(/\r\n?/g, "\n").trimEnd();
  const isSame = lines(section?.dataset.given ?? field.value) === lines(field.value);
  const pointers = isSame ? [...(section?.querySelectorAll(".pointer:not([data-line=''])") ?? [])] : [];
  field.point(pointers.map((found) => ({ line: Number(found.dataset.line), message: found.querySelector(".message").textContent })));
  for (const found of pointers) {
    Object.assign(found.querySelector(".reveal"), { hidden: false, onclick: () => field.reveal(Number(found.dataset.line)) });
  }
}

/** Scrolls to what most needs reading. */
export function showFirst(root) {
  const first = root.querySelector(".outcome section:not(.correct)") ?? root.querySelector(".result .verdict");
  first.scrollIntoView({ block: first.matches("section") ? "center" : "nearest", behavior: "smooth" });
}
