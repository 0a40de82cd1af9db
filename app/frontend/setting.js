// The form that sets homework or an exam: adding questions, and warning of what is chosen.
const pools = document.querySelector("#pools");
const form = pools.closest("form");
const blank = (selector) => document.querySelector("#pool").content.querySelector(selector).cloneNode(true);

function warnOfExposure() {
  for (const warning of form.querySelectorAll(".exposure")) {
    const chosen = [...pools.querySelectorAll(`[data-exposure="${warning.id}"]:checked`)];
    warning.hidden = !chosen.length;
    warning.querySelector("span").textContent = chosen.map((option) => option.value).join(", ");
  }
}

function warnOfShortWindow() {
  const warning = document.querySelector("#short");
  if (!warning) return;
  const { opens_at, closes_at, minutes } = form.elements;
  // Swedish dates are in ISO order. All three times are read on the course's clock.
  const opens = opens_at.value || new Date().toLocaleString("sv", { timeZone: warning.dataset.zone }).replace(" ", "T");
  warning.hidden = !(new Date(`${closes_at.value}Z`) - new Date(`${opens}Z`) < 60_000 * minutes.value);
}

function warn() {
  warnOfExposure();
  warnOfShortWindow();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.add === "question") pools.appendChild(blank("li")).querySelector("select").focus();
  if (target.dataset.add === "problem") target.insertAdjacentElement("beforebegin", blank("select")).focus();
});

// Taking out a question's last problem takes out the question, marks and all.
pools.addEventListener("change", ({ target }) => {
  const pool = target.closest("li");
  if (target.name === "problem" && ![...pool.querySelectorAll("select")].some((select) => select.value)) {
    pool.querySelector("[name=marks]").value = "";
  }
});

form.addEventListener("input", warn);
warn();
