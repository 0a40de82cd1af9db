export function textField(root, onChange) {
  const input = root.querySelector("input");
  input.addEventListener("input", () => onChange());

  return {
    get value() {
      return input.value;
    },
    set value(text) {
      input.value = text;
    },
  };
}
