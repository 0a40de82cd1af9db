// Sends a quiz file, which may be larger than a form can hold, and follows its problems' checks.
import { pause } from "./http.js";

const POLL_DELAY = 1500;

/** Puts the content of one of our pages in the place of this one's. */
async function show(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = page.querySelector("main");
  if (!main) throw new Error(`The server answered ${response.status}.`);
  document.querySelector("main").replaceWith(main);
  return main;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "import" || event.defaultPrevented) return;
  event.preventDefault();
  const [file] = form.elements.file.files;
  const topic = form.elements.topic.value;
  const [button, status] = [form.querySelector("button"), form.querySelector("[role=status]")];
  if (file.size > form.dataset.most) return status.textContent = form.dataset.tooLarge;
  button.disabled = true;
  status.textContent = "Importing…";
  try {
    const headers = { "Content-Type": "application/octet-stream", Accept: "text/html" };
    const main = await show(await fetch(`/imports/file?${new URLSearchParams({ topic })}`, { method: "POST", headers, body: file }));
    main.querySelector("[name=topic]")?.setAttribute("value", topic);
    main.focus();
    scrollTo(0, 0);
  } catch {
    button.disabled = false;
    status.textContent = "The file did not get through. Send it again: nothing is imported twice.";
  }
});

while (document.querySelector("main[data-waiting]")) {
  await pause(POLL_DELAY);
  await fetch(location.href).then((response) => response.ok && show(response)).catch(() => {});
}
