// What the student's panel and the desk share: a scheme's running total, and a line for trouble.
export function showSum(form) {
  const shown = form.querySelector("[data-sum]");
  if (!shown) return;
  const outOf = Number(form.dataset.outOf);
  const ticked = [...form.querySelectorAll(":checked ~ [data-marks]")];
  const points = Math.min(ticked.reduce((sum, { dataset }) => sum + Number(dataset.marks), 0), outOf);
  const sum = Math.min(Math.max(points + Number(form.elements.adjustment?.value ?? 0), 0), outOf);
  shown.textContent = Number(sum.toFixed(2));
}

export function say(where, message) {
  where.querySelector(":scope > [role=alert]")?.remove();
  const alert = Object.assign(document.createElement("p"), { className: "alert", role: "alert", textContent: message });
  where.prepend(alert);
  return alert;
}
