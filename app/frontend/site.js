// Loaded by every page.
import { enhance } from "./enhance.js";
import { keepFresh } from "./refreshing.js";
import { liveSearch } from "./search.js";
import "./uploads.js";

enhance(document);

// Answers that could not be saved before their page was left.
import("./kept.js").then(({ sendKept }) => sendKept());

document.querySelector("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  // A cookie lets the server send the next page in the right theme, with no flash.
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

if (/Mac|iPad/.test(navigator.platform)) {
  for (const key of document.querySelectorAll("kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}

// A student's day starts at their own midnight, and a course is usually where its instructor is.
for (const field of document.querySelectorAll("[data-local-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone ?? field.value;
}

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}

// Offline, the browser would put its own error page in place of what was typed.
document.addEventListener("submit", (event) => {
  event.target.querySelector(".offline")?.remove();
  if (navigator.onLine || event.defaultPrevented || event.target.method !== "post") return;
  event.preventDefault();
  const notice = Object.assign(document.createElement("p"), { className: "alert offline", role: "alert" });
  notice.textContent = "You are offline, so this was not sent. Send it again once you are back online.";
  event.target.append(notice);
});

// A link to something folded opens it.
function unfold() {
  const target = document.querySelector("details:target");
  if (target) target.open = true;
}
addEventListener("load", unfold);
addEventListener("hashchange", unfold);

if (location.pathname.startsWith("/imports")) import("./imports.js");

document.querySelector("#print")?.addEventListener("click", () => print());
document.querySelectorAll("[data-live]").forEach(keepFresh);
document.querySelectorAll("#search").forEach(liveSearch);
