// Completes a name after a dot. CodeMirror itself completes keywords, built-ins and the code's own names.
import { pythonLanguage } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import MEMBERS from "./members.json";

/** What each name that the code imports stands for. `np` is also given to an input of one's own. */
function importsIn(code) {
  const names = new Map([["np", "numpy"]]);
  for (const [, from, list] of code.matchAll(/^[ \t]*(?:from +([\w.]+) +)?import +(.+)/gm)) {
    for (const [, name, alias] of list.split("#")[0].matchAll(/([\w.]+)(?: +as +(\w+))?/g)) {
      const bound = alias ? name : name.split(".")[0];
      names.set(alias ?? bound, from ? `${from}.${bound}` : bound);
    }
  }
  return names;
}

function members(context) {
  const { state, pos } = context;
  const typed = context.matchBefore(/[A-Za-z_)\]][\w.]*\.\w*|[)\]]\.\w*/);
  if (!typed || /String|Comment|Number/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const [first, ...rest] = typed.text.split(".");
  const begun = rest.pop();
  const module = importsIn(state.doc.toString()).get(first);
  const owner = module ? [module, ...rest].join(".") : first !== "self" || rest.length ? "numpy.ndarray" : "";
  const labels = Object.hasOwn(MEMBERS, owner) ? MEMBERS[owner].split(" ") : [];
  // Once a name is whole, Enter must start a new line. No name is offered for one that it does not begin.
  const offered = labels.includes(begun) ? [] : labels.filter((label) => label.startsWith(begun));
  return { from: pos - begun.length, options: offered.map((label) => ({ label, type: "property" })) };
}

export const completion = pythonLanguage.data.of({ autocomplete: members });
