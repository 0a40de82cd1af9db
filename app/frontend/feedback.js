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
  for (const [part, field] of form.fields) {
    const section = $(`.result [data-part="${CSS.escape(part)}"]`);
    field.flag?.(Number(section?.dataset.line), section?.dataset.message);
    outcome(root, part)?.replaceChildren(section ?? "");
    outcome(root, part)?.classList.remove("stale");
  }
  const first = $(".outcome section:not(.correct)") ?? $(".result .verdict");
  first.scrollIntoView({ block: first.matches("section") ? "center" : "nearest", behavior: "smooth" });
}
