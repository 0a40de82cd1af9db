// Blanks and matching. The answer has a line for each gap that is filled, as in "2: ridge".
import { previewer } from "./typed.js";

export const split = (text) => new Map([...text.matchAll(/(?:^|\n)\s*(\d+)\s*:([^\n]*)/g)].map(([, id, given]) => [id, given.trim()]));

const boxes = (gap) => [...gap.querySelectorAll("input")];
const read = (gap) => gap.value?.trim() ?? boxes(gap).flatMap((box) => (box.checked ? box.value : [])).join(",");

function write(gap, text) {
  if (read(gap) === text) return; // or a space that has just been typed would be lost
  if ("value" in gap) gap.value = text;
  for (const box of boxes(gap)) box.checked = text.split(/[\s,]+/).includes(box.value);
}

export function gapsField(root, onChange, readUrl) {
  const gaps = [...root.querySelectorAll("[data-gap]")];
  const answer = (some) => some.filter(read).map((gap) => `${gap.dataset.gap}: ${read(gap)}`).join("\n");
  const numbers = gaps.filter((gap) => gap.matches(".number-box"));
  const preview = numbers.length ? previewer(root, readUrl, () => answer(numbers)) : null;

  root.addEventListener("input", ({ target }) => {
    if (numbers.includes(target)) preview.soon();
    onChange();
  });

  return {
    get value() {
      return answer(gaps);
    },
    set value(text) {
      const given = split(text);
      for (const gap of gaps) write(gap, given.get(gap.dataset.gap) ?? "");
      preview?.now();
    },
  };
}
