import { enhance } from "./enhance.js";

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
    field.flag?.(isStale ? 0 : Number(section?.dataset.line), section?.dataset.message);
    field.checked?.(section);
    outcome(root, part)?.replaceChildren(section ?? "");
    outcome(root, part)?.classList.toggle("stale", isStale);
  }
}

/** Scrolls to what most needs reading. */
export function showFirst(root) {
  const first = root.querySelector(".outcome section:not(.correct)") ?? root.querySelector(".result .verdict");
  first.scrollIntoView({ block: first.matches("section") ? "center" : "nearest", behavior: "smooth" });
}
