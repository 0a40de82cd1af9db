import { enhance } from "./enhance.js";

const $ = (selector) => document.querySelector(selector);

export const outcome = (part) => $(`.outcome[data-part="${CSS.escape(part)}"]`);

export async function swap(target, response) {
  target.innerHTML = await response.text();
  await enhance(target);
}

/** Puts each part's feedback under that part, where the page has a place for it. */
export async function present(form, response) {
  await swap($("#feedback"), response);
  for (const [part, field] of form.fields) {
    const section = $(`#feedback [data-part="${CSS.escape(part)}"]`);
    field.flag?.(Number(section?.dataset.line), section?.dataset.message);
    outcome(part)?.replaceChildren(section ?? "");
    outcome(part)?.classList.remove("stale");
  }
  const first = $(".outcome section:not(.correct)") ?? $("#feedback .verdict");
  first.scrollIntoView({ block: first.matches("section") ? "center" : "nearest", behavior: "smooth" });
}
