// The symbols under a box for maths, which a click or a tap types into it.

/** `selection` gives the text before it and the text in it. `replace` takes the new text, and where in it the cursor goes. */
export function clickableSymbols(root, selection, replace) {
  // They stay once shown, since hiding them would move whatever is being clicked.
  root.querySelector(".typed")?.addEventListener("focus", () => root.querySelector(".keys")?.removeAttribute("hidden"));
  // The box keeps the focus, and a phone its keyboard.
  root.addEventListener("mousedown", (event) => event.target.closest("[data-symbol]") && event.preventDefault());
  root.addEventListener("click", ({ target }) => {
    const symbol = target.closest("[data-symbol]")?.dataset.symbol;
    if (!symbol) return;
    const [before, selected] = selection();
    const [opening, ...rest] = symbol.split("…");
    const gap = /[^\W_]$/.test(before) && /^[^\W_]/.test(opening) ? " " : "";
    const start = gap + opening + (rest.length ? selected : "");
    replace(start + rest.join(""), start.length);
  });
}
