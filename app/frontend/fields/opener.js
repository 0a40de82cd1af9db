// Opens a Python file or a notebook in the editor.
const MAX_CHARACTERS = 100_000;

/** A notebook gives its code cells, marked out by comments, and none of its outputs. */
async function codeIn(file) {
  const text = await file.text();
  if (text.includes("\0")) throw new TypeError("Not text");
  if (!/\.ipynb$/i.test(file.name)) return text;
  return JSON.parse(text).cells
    .flatMap(({ cell_type, source }, index) =>
      cell_type === "code" ? `# %% Cell ${index + 1}\n${[source].flat().join("")}\n` : []
    )
    .join("\n");
}

/** Returns what to call when the text is edited, since what was said of a file then goes stale. */
export function opener(bar, field) {
  const [picker, status, undo] = ["input", "[role=status]", ".undo"].map((name) => bar.querySelector(name));
  let before;

  function say(message, { undoable = false } = {}) {
    status.textContent = message;
    undo.hidden = !undoable;
  }

  async function open(file) {
    const code = await codeIn(file).catch(() => null);
    if (code === null) return say(`${file.name} is not a notebook, or Python saved as UTF-8.`);
    if (code.length > MAX_CHARACTERS) return say(`${file.name} has over 100,000 characters of code.`);
    before = field.value;
    field.value = code;
    say(`Opened ${file.name}.`, { undoable: true });
  }

  bar.querySelector(".open").addEventListener("click", () => picker.click());
  undo.addEventListener("click", () => (field.value = before));
  picker.addEventListener("change", () => open(picker.files[0]).finally(() => (picker.value = "")));
  bar.parentElement.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    open(event.dataTransfer.files[0]);
  }, { capture: true });
  return () => say("");
}
