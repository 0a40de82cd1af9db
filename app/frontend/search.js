// The catalogue's filters apply as they are changed.
import { request } from "./http.js";

export function liveSearch(form) {
  let asked = 0;
  let timer;

  async function search() {
    const url = `/problems?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;
    const turn = ++asked;
    const html = await request("GET", url).then((reply) => reply.text(), () => null);
    if (turn !== asked) return;
    if (html === null) return (document.querySelector("#found").textContent = "The server cannot be reached.");
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const id of ["#found", "#count"]) document.querySelector(id).replaceChildren(...page.querySelector(id).childNodes);
    history.replaceState(null, "", url);
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 120);
  });
}
