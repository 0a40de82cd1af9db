export function choiceField(root, onChange) {
  const boxes = [...root.querySelectorAll("input")];
  const none = root.querySelector("[data-alone]"); // "None of these", which excludes the rest

  root.addEventListener("change", ({ target }) => {
    for (const box of boxes) {
      if (target.checked && (box === none) !== (target === none)) box.checked = false;
    }
    onChange();
  });

  return {
    get value() {
      return boxes.flatMap((box) => (box.checked ? box.value : [])).join(",");
    },
    set value(ids) {
      for (const box of boxes) box.checked = ids.split(/[\s,]+/).includes(box.value);
    },
  };
}
