// The form that sets homework or an exam: adding questions, and alternatives to one.
const pools = document.querySelector("#pools");
const blank = (selector) => document.querySelector("#pool").content.querySelector(selector).cloneNode(true);

function warnOfBuiltIn() {
  document.querySelector("#built-in").hidden = !pools.querySelector("[data-built-in]:checked");
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.add === "question") pools.appendChild(blank("li")).querySelector("select").focus();
  if (target.dataset.add === "problem") target.insertAdjacentElement("beforebegin", blank("select")).focus();
});

pools.addEventListener("change", warnOfBuiltIn);
warnOfBuiltIn();
