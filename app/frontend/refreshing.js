// Keeps a part of a page up to date, without disturbing the forms around it.
const PAUSE = 5000;
const PATIENCE = 20000;

export async function keepFresh(part) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (document.hidden) continue;
    const page = await fetch(part.dataset.live, { signal: AbortSignal.timeout(PATIENCE) })
      .then((reply) => reply.text())
      .catch(() => "");
    const fresh = new DOMParser().parseFromString(page, "text/html").getElementById(part.id);
    document.querySelector("[data-if-stale]").hidden = Boolean(fresh);
    if (!fresh) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    const scrolled = part.querySelector(".scroller").scrollLeft;
    part.replaceChildren(...fresh.children);
    part.querySelector(".scroller").scrollLeft = scrolled;
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}
