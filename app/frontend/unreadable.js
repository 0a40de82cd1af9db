// Which questions have an answer that could not be marked as it stands. Only the server can say.
import { request } from "./http.js";

const checked = new WeakMap();

async function hasUnreadable({ attempt, root }, answers) {
  const kinds = Object.keys(answers).map((part) => root.querySelector(`.field[data-part="${CSS.escape(part)}"]`).dataset.kind);
  const ask = async (what) => (await request("POST", `/api/v1/attempts/${attempt}/${what}`, { answers })).json();
  if (kinds.some((kind) => !["code", "choice", "order", "matching"].includes(kind))) {
    const readings = Object.values(await ask("preview"));
    if (readings.some(({ message, lines }) => message || lines?.some(({ status }) => status === "unreadable"))) return true;
  }
  return kinds.includes("code") && (await ask("examples")).parts.some(({ verdict }) => verdict === "unreadable");
}

/** True or false, or null if the server did not say. */
export async function isUnreadable(desk) {
  const answers = Object.fromEntries(desk.form.answered.map((part) => [part, desk.form.fields.get(part).value]));
  const text = JSON.stringify(answers);
  if (checked.get(desk)?.text === text) return checked.get(desk).found;
  const found = await hasUnreadable(desk, answers).catch(() => null);
  if (found !== null) checked.set(desk, { text, found });
  return found;
}
