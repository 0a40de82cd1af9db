// The question form: more rows, and a preview of what has been typed, in which answers can be tried.
import { enhance } from "./enhance.js";
import { outcome, present, showFirst } from "./feedback.js";
import { Form } from "./form.js";
import { explain, request } from "./http.js";

const DELAY = 1200;

const $ = (selector) => document.querySelector(selector);
const typed = () => Object.fromEntries([...new FormData($("#compose"))].filter(([name]) => name[0] !== "_"));

let isUnsaved = "unsaved" in $("#compose").dataset;
let [shown, form, timer, asked] = [null, null, null, 0];

const ask = (what, answers, fields = shown) => request("POST", `/compose/${what}`, { fields, answers });

async function explaining(action) {
  try {
    await action();
    $("#pane-trouble").hidden = true;
  } catch (error) {
    Object.assign($("#pane-trouble"), { textContent: explain(error), hidden: false });
  }
}

async function preview() {
  clearTimeout(timer);
  const [fields, turn] = [typed(), ++asked];
  await explaining(async () => {
    const html = await (await ask("preview", {}, fields)).text();
    if (turn !== asked) return;
    shown = fields;
    $("#variant").innerHTML = html;
    const stale = (part) => outcome($("#variant"), part).classList.add("stale");
    form = await Form.load($("#variant"), (answers) => ask("read", answers), stale);
    await enhance($("#variant"));
  });
}

$("#compose").addEventListener("input", () => {
  isUnsaved = true;
  clearTimeout(timer);
  timer = setTimeout(preview, DELAY);
});

$("#preview").addEventListener("click", async () => {
  await preview();
  $("#pane").scrollIntoView({ block: "nearest" });
});

$("#add")?.addEventListener("click", () => {
  const rows = $("#rows");
  rows.insertAdjacentHTML("beforeend", $("#row").innerHTML.replaceAll("#", rows.children.length + 1));
  rows.lastElementChild.querySelector("[name]").focus();
  $("#add").disabled = rows.children.length >= rows.dataset.most;
});

$("#pane").addEventListener("click", ({ target }) => {
  if (target.id === "fill") form.answers = { a: $("#variant .key").dataset.key };
  if (target.id !== "try") return;
  explaining(async () => {
    await present($("#variant"), form, await ask("try", form.answers));
    showFirst($("#variant"));
  });
});

addEventListener("submit", (event) => (isUnsaved &&= event.defaultPrevented));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
if (typed().title) preview();
