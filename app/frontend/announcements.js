// What the staff have told everyone who is sitting this exam.
import { enhance } from "./enhance.js";

/** `announced` is newest first. A new one opens the list, and so does a new page. */
export function showAnnouncements(box, announced) {
  const list = box.querySelector("ul");
  const before = [...list.children].map((item) => item.dataset.id);
  if (before.join() === announced.map(({ id }) => id).join()) return;
  list.replaceChildren(...announced.map(item));
  box.querySelector("summary").textContent = announced.length === 1 ? "Announcement" : `${announced.length} announcements`;
  box.hidden = !announced.length;
  if (announced.some(({ id }) => !before.includes(id))) box.open = true;
  enhance(list);
}

function item({ id, at, html }) {
  const item = Object.assign(document.createElement("li"), { className: "prose", innerHTML: html });
  item.dataset.id = id;
  item.prepend(Object.assign(document.createElement("time"), { dateTime: at }));
  return item;
}
