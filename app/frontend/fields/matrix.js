// A matrix as free text or in a grid. The grid only writes the text, and the student sizes it,
// since a grid of the right size would give away the answer's shape.
import { typedField } from "./typed.js";

const MAX_SIDE = 12;
const GRID = /^\\begin\{bmatrix\} (.*) \\end\{bmatrix\}$/s;

const toText = (rows) =>
  rows.length ? `\\begin{bmatrix} ${rows.map((row) => row.join(" & ")).join(" \\\\ ")} \\end{bmatrix}` : "";

/** The cells of what the grid wrote, or of a plain list of numbers. Null for anything else. */
function toRows(text) {
  const written = text.match(GRID);
  if (written) return written[1].split(" \\\\ ").map((row) => row.split(" & "));
  const body = text.trim().replace(/^\[([^]*)\]$/, "$1");
  const rows = body.split(/[;\n]/).map((row) => row.split(/[\s,]+/).filter(Boolean));
  return rows.flat().every((cell) => /^-?[\d.]+(\/\d+)?$/.test(cell)) ? rows : null;
}

/** Without the empty rows and columns at the end. */
function trimmed(rows) {
  const height = rows.findLastIndex((row) => row.some(Boolean)) + 1;
  const width = Math.max(...rows.map((row) => row.findLastIndex(Boolean))) + 1;
  return rows.slice(0, height).map((row) => row.slice(0, width));
}

export function matrixField(root, onChange, readUrl) {
  const field = typedField(root, onChange, readUrl);
  const [text, panel, grid, toggle] = [".typed", ".grid-panel", ".grid", ".toggle"].map((s) => root.querySelector(s));
  const cells = () => [...grid.children].map((row) => [...row.children].map((cell) => cell.value.trim()));

  function draw(rows, extraRows = 0, extraColumns = 0) {
    const side = (length, extra) => Math.max(length, Math.min(Math.max(length, 2) + extra, MAX_SIDE));
    const height = side(rows.length, extraRows);
    const width = side(Math.max(0, ...rows.map((row) => row.length)), extraColumns);
    grid.replaceChildren();
    for (let i = 0; i < height; i++) {
      const row = grid.appendChild(document.createElement("div"));
      for (let j = 0; j < width; j++) {
        const cell = { value: rows[i]?.[j] ?? "", ariaLabel: `Row ${i + 1}, column ${j + 1}`, autocapitalize: "off" };
        row.append(Object.assign(document.createElement("input"), cell));
      }
    }
  }

  function show(asGrid) {
    if (asGrid) draw(toRows(text.value) ?? []);
    [text.hidden, panel.hidden] = [asGrid, !asGrid];
    toggle.textContent = asGrid ? "Type it as text" : "Use a grid";
    // Text that the grid cannot show stays in view, since that is what would be marked.
    toggle.hidden = !asGrid && !toRows(text.value);
  }

  toggle.addEventListener("click", () => show(panel.hidden));
  text.addEventListener("input", () => panel.hidden && show(false));
  grid.addEventListener("input", () => {
    text.value = toText(trimmed(cells()));
    text.dispatchEvent(new Event("input"));
  });
  root.querySelector(".add-row").addEventListener("click", () => draw(cells(), 1, 0));
  root.querySelector(".add-column").addEventListener("click", () => draw(cells(), 0, 1));

  return {
    get value() {
      return field.value;
    },
    set value(answer) {
      field.value = answer;
      show(GRID.test(answer));
    },
  };
}
