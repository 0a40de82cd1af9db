// Marks whatever scrolls sideways, since a phone shows no scroll bar: `data-more` says on which side
// there is more. It goes by the computed style, so a new kind of box needs nothing here.
const OPAQUE = ".katex, svg, .cm-content"; // thousands of elements, none of which scrolls
const scrollers = new WeakSet();
const waiting = new Set();
const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => (letFocus(target), stale(target))));

// Whatever scrolls must be reachable by keyboard.
function letFocus(box) {
  if (box.scrollWidth <= box.clientWidth || box.hasAttribute("tabindex")) return;
  if (!box.querySelector("a, button, input, [contenteditable]")) box.tabIndex = 0;
}

function mark(box) {
  const hidden = box.scrollWidth - box.clientWidth;
  if (hidden > 1) box.dataset.more = box.scrollLeft < hidden - 1 ? "right" : "left";
  else delete box.dataset.more;
  letFocus(box);
}

function stale(box) {
  if (!waiting.size) {
    requestAnimationFrame(() => {
      waiting.forEach(mark);
      waiting.clear();
    });
  }
  waiting.add(box);
}

function find(element) {
  if (element.matches(OPAQUE)) return;
  if (/auto|scroll/.test(getComputedStyle(element).overflowX) && element.tagName !== "TEXTAREA") {
    scrollers.add(element);
    resized.observe(element);
    stale(element);
  }
  for (const child of element.children) find(child);
}

new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes) {
    for (const node of addedNodes) if (node instanceof Element && node.isConnected) find(node);
    for (let box = target; box; box = box.parentElement) if (scrollers.has(box)) stale(box);
  }
}).observe(document.body, { childList: true, subtree: true });

addEventListener("scroll", ({ target }) => scrollers.has(target) && stale(target), true);
document.fonts.addEventListener("loadingdone", () => find(document.body));
find(document.body);
