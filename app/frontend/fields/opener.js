// Opens a Python file or a notebook in the editor, or the several files of one answer.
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

const FILE_LINE = /^# %% file: *(\w+\.py)[ \t]*$\n?/m;

/** Each file takes the place of the one of its name, and the others stay. */
function withFiles(code, opened) {
  const [, ...pieces] = code.split(FILE_LINE);
  const files = new Map(pieces.flatMap((name, index) => (index % 2 ? [] : [[name, pieces[index + 1]]])));
  for (const [name, text] of opened) files.set(name, text);
  return [...files].map(([name, text]) => `# %% file: ${name}\n${text.trimEnd()}\n`).join("\n\n");
}

/** Returns what to call when the text is edited, since what was said of a file then goes stale. */
export function opener(bar, field) {
  const [picker, status, undo] = ["input", "[role=status]", ".undo"].map((name) => bar.querySelector(name));
  let before;
  picker.multiple = true;

  function say(message, { undoable = false } = {}) {
    status.textContent = message;
    undo.hidden = !undoable;
  }

  async function open(chosen) {
    const opened = [];
    for (const file of chosen) {
      const text = await codeIn(file).catch(() => null);
      if (text === null) return say(`${file.name} is not a notebook, or Python saved as UTF-8.`);
      opened.push([file.name.replace(/ ?\(\d+\)(?=\.py$)/, ""), text]); // as a browser names a copy
    }
    if (!opened.length) return;
    const names = chosen.map(({ name }) => name).join(", ");
    const isModule = ([name, text]) => /^[A-Za-z_]\w*\.py$/.test(name) && !FILE_LINE.test(text);
    if (opened.length > 1 && !opened.every(isModule)) return say("Open one notebook, or Python files with names such as model.py.");
    // One file joins the others if they name it. Otherwise it is a whole answer.
    const isNamed = ([name]) => new RegExp(`^(# %% file:|\\s*from|\\s*import) +${name.slice(0, -3)}\\b`, "m").test(field.value);
    const isSeveral = opened.length > 1 || (FILE_LINE.test(field.value) && isModule(opened[0]) && isNamed(opened[0]));
    const code = isSeveral ? withFiles(field.value, opened) : opened[0][1];
    if (code.length > MAX_CHARACTERS) return say(`${names} has over 100,000 characters of code.`);
    before = field.value;
    field.value = code;
    say(`Opened ${names}.`, { undoable: true });
  }

  bar.querySelector(".open").addEventListener("click", () => picker.click());
  undo.addEventListener("click", () => (field.value = before));
  picker.addEventListener("change", () => open([...picker.files]).finally(() => (picker.value = "")));
  bar.parentElement.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    open([...event.dataTransfer.files]);
  }, { capture: true });
  return () => say("");
}
