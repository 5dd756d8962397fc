// A panel with no kernel. `places` has the place of each control among its stops. The other controls choose
// a row of frames, and the main control chooses a frame in that row.
const loading = new Map(); // by address; the browser shows at once a picture that is held here

function load(tag, src) {
  const start = (resolve, reject) => {
    const element = Object.assign(document.createElement(tag), { src, onload: () => resolve(element) });
    element.onerror = () => {
      loading.delete(src); // so that the next move tries again
      reject(new Error(src));
    };
    if (tag === "script") document.head.append(element);
  };
  if (!loading.has(src)) loading.set(src, new Promise(start));
  return loading.get(src);
}

class Panel {
  constructor(figure) {
    Object.assign(this, JSON.parse(figure.querySelector("script").textContent));
    this.view = figure.querySelector(".qlib-view");
    this.aside = figure.querySelector(".aside");
    this.boxes = [...figure.querySelectorAll(".control")];
    for (const box of this.boxes) this.listenTo(box.firstElementChild, box.dataset.name);
    for (const button of figure.querySelectorAll("[data-step]")) button.onclick = () => this.step(Number(button.dataset.step));
    figure.querySelector(".reset").onclick = () => this.set(this.opening);
    const controls = figure.querySelector(".controls");
    for (const kind of ["pointerenter", "focusin"]) controls.addEventListener(kind, () => this.fetchAhead());
    this.placeControls(this.opening);
    controls.hidden = false;
  }

  listenTo(input, name) {
    const { kind, readouts } = this.controls[name];
    const placeOf = {
      slider: () => input.valueAsNumber,
      switch: () => Number(input.checked),
      choice: () => input.selectedIndex,
      button: () => (this.places[name] + 1) % readouts.length,
    }[kind];
    input.addEventListener(kind === "button" ? "click" : "input", () => this.move(name, placeOf()));
  }

  // The controls, other than the main one, that a row has elsewhere than at these places.
  differences(row, places) {
    return Object.keys(places).filter((name) => name !== this.main && row.places[name] !== places[name]);
  }

  // A finger cannot hit one value among a hundred.
  step(by) {
    const place = this.places[this.main] + by;
    if (place in this.controls[this.main].readouts) this.move(this.main, place);
  }

  move(name, place) {
    const wanted = { ...this.places, [name]: place };
    const candidates = this.rows.filter((row) => name === this.main || row.places[name] === place);
    const distance = (row) => this.differences(row, wanted).length;
    const nearest = candidates.reduce((best, row) => (distance(row) < distance(best) ? row : best));
    const others = this.differences(nearest, wanted);
    this.set({ ...wanted, ...Object.fromEntries(others.map((other) => [other, nearest.places[other]])) });
    const labels = others.filter((other) => !nearest.hidden.includes(other)).map((other) => this.controls[other].label);
    if (labels.length) this.aside.textContent = `${labels.join(" and ")} moved too, to a combination that this page has.`;
  }

  set(places) {
    this.aside.textContent = "";
    this.placeControls({ ...places });
    this.showFrame(this.places);
    this.fetchAhead();
  }

  placeControls(places) {
    this.places = places;
    this.row = this.rows.find((row) => this.differences(row, places).length === 0);
    for (const box of this.boxes) {
      const { name } = box.dataset;
      const { kind, readouts } = this.controls[name];
      const [input, readout] = box.children;
      box.hidden = this.row.hidden.includes(name);
      if (kind === "switch") input.checked = places[name] === 1;
      if (kind === "choice") input.selectedIndex = places[name];
      if (kind === "button") readout.textContent = `${places[name] + 1} of ${readouts.length}`;
      if (kind === "slider") {
        input.value = places[name];
        readout.textContent = this.row.secret.includes(name) ? "?" : readouts[places[name]];
        input.setAttribute("aria-valuetext", readout.textContent);
      }
    }
  }

  // Until the frame for these very values is here, nothing is shown: never the frame before.
  async showFrame(places) {
    this.view.dataset.waiting = "Loading…";
    try {
      const frame = (await load("script", this.row.script)).frames[places[this.main] ?? 0];
      if (places === this.places) await load("img", frame.picture);
      if (places !== this.places) return;
      for (const image of this.view.querySelectorAll(".plot")) Object.assign(image, { loading: "eager", src: frame.picture });
      this.view.querySelector(".qlib-says").innerHTML = frame.html;
      delete this.view.dataset.waiting;
    } catch {
      if (places === this.places) this.view.dataset.waiting = "This picture did not load. Move a control to try again.";
    }
  }

  // Four at a time, the nearest to the hand first, so that a frame that she is waiting for is not kept in a queue.
  async fetchAhead() {
    if (this.isFetching) return;
    this.isFetching = true;
    try {
      while (true) {
        const { frames } = await load("script", this.row.script);
        const distance = (frame) => Math.abs(frames.indexOf(frame) - this.places[this.main]);
        const missing = frames.filter(({ picture }) => !loading.has(picture)).sort((a, b) => distance(a) - distance(b));
        if (!missing.length) break;
        await Promise.all(missing.slice(0, 4).map(({ picture }) => load("img", picture)));
      }
    } catch { /* showFrame says so, if she comes to a frame that is missing */ }
    this.isFetching = false;
  }
}

const panels = new Map([...document.querySelectorAll("figure.live")].map((one) => [one.id, new Panel(one)]));

// After Back, a browser may put a handle where it last was, and tell no script.
addEventListener("pageshow", () => panels.forEach((panel) => panel.placeControls(panel.places)));

for (const button of document.querySelectorAll("button[data-panel]")) {
  button.addEventListener("click", () => {
    panels.get(button.dataset.panel)?.set(JSON.parse(button.dataset.places));
    document.getElementById(button.dataset.panel).scrollIntoView({ block: "nearest" });
  });
}
