const ARROWS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

// JupyterLab would take ArrowDown, "a" or "m" as its shortcuts. It keeps Shift+Enter and the like.
const isPlain = ({ ctrlKey, metaKey, altKey, shiftKey, key }) =>
  !(ctrlKey || metaKey || altKey || key === "Escape" || (shiftKey && key === "Enter"));

// A browser's arrows choose as they move, which would answer a prediction.
function browseChoices(event) {
  if (event.key !== "Enter" && !ARROWS[event.key]) return;
  event.preventDefault();
  const choices = [...event.target.closest(".widget-radio-box").querySelectorAll("input")];
  if (event.key === "Enter") event.target.click();
  else choices.at((choices.indexOf(event.target) + ARROWS[event.key]) % choices.length).focus();
}

function render({ el }) {
  const attend = (event) => {
    const control = event.target;
    if (!el.closest(".qlib")?.contains(control)) return;
    control.toggleAttribute("data-lm-suppress-shortcuts", isPlain(event));
    if (control.matches(".qlib-choices input") && event.type === "keydown" && isPlain(event)) browseChoices(event);
  };
  const listening = new AbortController();
  for (const kind of ["focusin", "keydown", "keyup"])
    addEventListener(kind, attend, { capture: true, signal: listening.signal });
  return () => listening.abort();
}

export default { render };
