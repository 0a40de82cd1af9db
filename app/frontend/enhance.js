// Finishes what the server cannot: typeset maths, and times in the reader's own zone.
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// Whatever scrolls sideways must be reachable by keyboard.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});

export async function enhance(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = TIME.format(new Date(time.dateTime));
  }
  await typeset(root.querySelectorAll(".math:not(.typeset)"));
  for (const element of root.querySelectorAll(".prose :is(table, pre), div.math, .key")) overflow.observe(element);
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
