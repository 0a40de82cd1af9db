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
    const [source, displayMode] = [element.textContent, element.tagName === "DIV"];
    // Or fractions in one row of a matrix run into the next.
    const macros = /matrix\}/.test(source) && /\\[dt]?frac/.test(source) ? { "\\arraystretch": "1.5" } : {};
    // Students write maths too. None may cover the page, or stop the rest from being typeset.
    try {
      katex.render(source, element, { displayMode, macros, throwOnError: false, maxSize: 20 });
    } catch {
      element.textContent = source;
    }
    element.classList.add("typeset");
  }
}
