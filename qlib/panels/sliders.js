// One of ipywidgets' sliders, seen as numbered steps. A stepped slider's position is its index.
class Slider {
  constructor(model) {
    this.model = model;
    this.labels = model.get("_options_labels");
    this.field = this.labels ? "index" : "value";
  }

  get position() { return +this.model.get(this.field).toFixed(10); }
  get low() { return this.labels ? 0 : this.model.get("min"); }
  get high() { return this.labels ? this.model.get("_options_labels").length - 1 : this.model.get("max"); }
  get stride() { return this.labels ? 1 : this.model.get("step"); }
  get lastStep() { return Math.floor((this.high - this.low) / this.stride + 1e-6); }
  get step() { return this.stepOf(this.position); }

  stepOf(position) { return Math.round((position - this.low) / this.stride); }
  positionOf(step) { return +(this.low + step * this.stride).toFixed(10); }
  holds(element) { return Boolean(element.closest?.(`.qlib-slider-${this.model.model_id}`)); }

  moveTo(position) {
    const step = Math.max(0, Math.min(this.stepOf(position), this.lastStep));
    this.model.set(this.field, this.positionOf(step));
    this.model.save_changes();
  }

  // A handle rounds its own value to one decimal, so small steps would not be announced as moves.
  announce() {
    const handles = document.querySelectorAll(`.qlib-slider-${this.model.model_id} [role=slider]`);
    for (const handle of handles) handle.ariaValueNow = this.position;
  }

  // What was typed into the readout. Anything that is not understood moves nothing.
  type(text) {
    const position = this.labels ? nearestLabel(text, this.labels) : this.#typedValue(text);
    if (Number.isFinite(position)) this.moveTo(position);
  }

  #typedValue(text) {
    const number = typedNumber(text);
    const showsPercent = this.model.get("readout_format")?.endsWith("%");
    const isFraction = !text.includes("%") && Math.abs(number) < 1;
    return text.includes("%") || (showsPercent && !isFraction) ? number / 100 : number;
  }
}

// A handle has no name, and at each move it writes its own number, "3" where the readout says 400.
function describeHandles(panel) {
  for (const handle of panel.querySelectorAll(".widget-slider .slider-container [tabindex]")) {
    const textOf = (part) => handle.closest(".widget-slider").querySelector(part)?.textContent ?? "";
    const spoken = { role: "slider", "aria-label": textOf(".widget-label"), "aria-valuetext": textOf(".widget-readout") };
    for (const [name, text] of Object.entries(spoken)) {
      if (handle.getAttribute(name) !== text) handle.setAttribute(name, text);
    }
  }
}

// The picture learns which panel it is in only when it gets a place on the page. Gives a way to stop.
function keepHandlesDescribed(image) {
  const changes = new MutationObserver(describe);
  const arrival = new ResizeObserver(describe);
  function describe() {
    const panel = image.closest(".qlib");
    if (!panel) return;
    changes.observe(panel, { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] });
    describeHandles(panel);
  }
  arrival.observe(image);
  return () => [changes, arrival].forEach((observer) => observer.disconnect());
}

// "1,000" is a thousand, and "0,5" is a half.
function typedNumber(text) {
  const bare = text.replace(/[\s%]/g, "").replace("−", "-");
  const hasThousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(bare);
  return bare ? Number(hasThousands ? bare.replaceAll(",", "") : bare.replace(",", ".")) : NaN;
}

function nearestLabel(text, labels) {
  const exact = labels.findIndex((label) => label.toLowerCase() === text.trim().toLowerCase());
  if (exact >= 0) return exact;
  const distances = labels.map((label) => Math.abs(typedNumber(label) - typedNumber(text)));
  const known = distances.filter(Number.isFinite);
  return known.length ? distances.indexOf(Math.min(...known)) : NaN;
}

// ipywidgets would read "3%" as 3, and "1,000" as 1. So its own handlers never see the typing.
function takeTyping(sliders, listen) {
  let before;
  const sliderOf = ({ target }) => target.matches?.(".widget-readout") && sliders.find((s) => s.holds(target));
  listen("focusin", (event) => {
    if (!sliderOf(event)) return;
    before = event.target.textContent;
    getSelection().selectAllChildren(event.target);
  });
  listen("mousedown", (event) => {
    if (!sliderOf(event) || document.activeElement === event.target) return;
    event.preventDefault(); // or the click would undo the selection
    event.target.focus();
  });
  listen("keydown", (event) => {
    if (!sliderOf(event) || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Escape") event.target.textContent = before;
    event.preventDefault();
    event.stopPropagation();
    event.target.closest(".widget-slider").querySelector(".slider-container [tabindex]").focus();
  });
  listen("blur", (event) => {
    const slider = sliderOf(event);
    if (!slider) return;
    event.stopPropagation();
    const typed = event.target.textContent;
    event.target.textContent = before;
    getSelection().removeAllRanges();
    if (typed !== before) slider.type(typed);
  });
}
