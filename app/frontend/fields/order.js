// Steps move from a bank into the answer, and within it, by dragging, by button or by key.
import Sortable from "sortablejs";

const KEYS = { ArrowUp: "up", ArrowDown: "down" };

export function orderField(root, onChange) {
  const [bank, answer, status] = [".bank", ".chosen", "[role=status]"].map((s) => root.querySelector(s));
  const steps = new Map([...bank.children].map((step) => [step.dataset.id, step]));

  const MOVES = {
    add: (step) => answer.append(step),
    remove: (step) => bank.append(step),
    up: (step) => step.previousElementSibling?.before(step),
    down: (step) => step.nextElementSibling?.after(step),
  };

  function move(step, how, focused) {
    // After adding or removing, the focus stays in the same list, ready for the next step.
    const neighbour = step.nextElementSibling ?? step.previousElementSibling;
    MOVES[how](step);
    const visible = [...step.querySelectorAll("button")].find((button) => button.offsetParent);
    (how === "up" || how === "down" ? focused : neighbour?.querySelector(`[value=${how}]`) ?? visible).focus();
    const place = [...answer.children].indexOf(step) + 1;
    status.textContent = place ? `Now step ${place} of ${answer.children.length}.` : "Removed.";
    onChange();
  }

  root.addEventListener("click", ({ target }) => {
    const button = target.closest(".step button");
    if (button) move(button.closest(".step"), button.value, button);
  });
  answer.addEventListener("keydown", (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    move(event.target.closest(".step"), KEYS[event.key], event.target);
  });
  const group = String(Math.random()); // steps move only between these two lists
  for (const list of [bank, answer]) {
    // The delay lets a finger scroll the page without picking up a step.
    const options = { animation: 120, delay: 150, delayOnTouchOnly: true, filter: "button", preventOnFilter: false };
    Sortable.create(list, { group, onSort: onChange, ...options });
  }

  return {
    get value() {
      return [...answer.children].map((step) => step.dataset.id).join(",");
    },
    set value(ids) {
      bank.append(...steps.values());
      answer.append(...ids.split(/[\s,]+/).flatMap((id) => steps.get(id) ?? []));
    },
  };
}
