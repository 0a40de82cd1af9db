// Finishes what the server cannot: typeset maths, and times in the reader's own zone.
import "./scrolling.js";
import "./zone.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function enhance(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = TIME.format(new Date(time.dateTime));
  }
  await typeset(root.querySelectorAll(".math:not(.typeset)"));
}

async function typeset(maths) {
  if (!maths.length) return;
  const { default: katex } = await import("katex");
  for (const element of maths) {
    if (element.classList.contains("typeset")) continue;
    const displayMode = element.tagName === "DIV";
    katex.render(element.textContent, element, { displayMode, throwOnError: false });
    element.classList.add("typeset");
  }
}
