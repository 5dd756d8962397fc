// A data URL shows sooner than a blob, which the browser must fetch back from another process.
function dataUrl({ buffer, byteOffset, byteLength }, type) {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  const text = bytes.toBase64?.() ?? btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `data:${type};base64,${text}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function download({ name, type }, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function silenceNote(el) {
  const cure = el.closest(".jp-NotebookPanel") ? "choose Kernel ▸ Restart Kernel and Run All Cells" : "reload";
  return `⚠ Python is not answering, so the picture may not match the controls. Unless a cell is still running,
    check that the server is up, and ${cure}.`;
}

// The sentence's element stays, since a screen reader announces changes only to one that it knows.
function showWords(says, html) {
  const [status, ...rest] = element("div", { innerHTML: html }).children;
  if (!status) return;
  if (!says.firstChild) return says.append(status, ...rest);
  says.firstChild.replaceChildren(...status.childNodes);
  while (says.childNodes.length > 1) says.lastChild.remove();
  says.append(...rest);
}

async function render({ model, el }) {
  const image = new Image(model.get("width"), model.get("height"));
  Object.assign(image, { alt: "A plot, which the next sentence sums up.", decoding: "sync" });
  const says = element("div", { className: "qlib-says" });
  const notice = element("div", { className: "qlib-notice", hidden: true });
  el.append(element("div", { className: "qlib-picture" }, image), says, notice);

  // A front end that keeps its models to itself still gets every real move, but nothing ahead.
  const findSlider = async (id) => new Slider(await model.widget_manager.get_model(id));
  const sliders = await Promise.all(model.get("sliders").map(findSlider)).catch(() => []);
  const send = (message) => {
    try { model.send(message); } catch { /* the kernel is gone, which the lifeline reports */ }
  };
  const ahead = new FramesAhead(sliders, send);
  const isAhead = model.get("ahead") && sliders.length > 0;
  const hand = { isDown: false, wantsFile: false };
  let isSilent = false;
  let era, real, shown;

  function show() {
    const exact = isAhead ? ahead.exact() : real;
    const isOnItsWay = String(real.place) !== String(ahead.place);
    const standIn = hand.isDown ? ahead.nearest() : undefined;
    const frame = exact ?? standIn ?? (isOnItsWay && shown?.era === era ? shown : real);
    if (frame !== shown) {
      image.src = dataUrl(frame.png, "image/png");
      if (frame.html !== shown?.html) showWords(says, frame.html);
      shown = frame;
    }
    const isTraining = model.get("busy") && (!isAhead || !isOnItsWay || !exact);
    notice.hidden = !isSilent && !isTraining;
    notice.role = isSilent ? "alert" : null;
    notice.ariaBusy = !isSilent && isTraining;
    notice.textContent = isSilent ? silenceNote(el) : isTraining ? "⏳ Training…" : "";
  }

  const lifeline = new Lifeline(send, () => model.get("busy"), (silent) => {
    if (silent === isSilent) return;
    isSilent = silent;
    ahead.giveUp();
    show();
  });

  function takeRealFrame() {
    const isNewEra = era !== model.get("era");
    era = model.get("era");
    if (isNewEra) ahead.forget();
    const now = { era, png: model.get("value"), html: model.get("html"), place: model.get("place") };
    if (Object.keys(now).some((field) => now[field] !== real?.[field])) real = now;
    if (isAhead) ahead.keep(real);
    lifeline.heard();
    show();
    if (isNewEra && ahead.active) ahead.attend(ahead.active);
  }

  function takeMessage(message, buffers) {
    lifeline.heard(message.touch);
    if (message.kind === "frames") {
      ahead.receive(message, buffers);
      show();
      ahead.ask();
    } else if (message.kind === "rested") {
      ahead.ask();
    } else if (message.kind === "forget") {
      ahead.forget();
    } else if (message.kind === "file" && hand.wantsFile) {
      hand.wantsFile = false; // only the view whose button was pressed downloads it
      download(message, buffers[0]);
    }
  }

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const isOurs = (target) => el.closest(".qlib")?.contains(target);
  const listen = (kind, handler) =>
    addEventListener(kind, (event) => event.target instanceof Node && isOurs(event.target) && handler(event), options);
  const attend = (slider) => isAhead && ahead.attend(slider ?? null);
  const sliderAt = (target) => sliders.find((slider) => target instanceof Element && slider.holds(target));

  for (const kind of ["pointerover", "pointerdown", "focusin", "keydown"]) {
    addEventListener(kind, ({ target }) => {
      if (!hand.isDown) attend(sliderAt(target));
    }, options);
  }
  listen("pointerdown", () => { hand.isDown = true; });
  for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => { hand.isDown = false; }, options);
  for (const kind of ["change", "input"]) listen(kind, () => lifeline.touched());
  listen("click", ({ target }) => {
    hand.wantsFile ||= Boolean(target.closest(".qlib-save"));
    if (target.closest("button, img")) lifeline.touched();
  });
  takeTyping(sliders, listen);
  takePointer(image, model, sliders, attend);

  const stops = sliders.map((slider) => {
    const moved = () => {
      lifeline.touched();
      slider.announce();
      ahead.moved(slider);
      show();
    };
    slider.model.on(`change:${slider.field}`, moved);
    return () => slider.model.off(`change:${slider.field}`, moved);
  });
  stops.push(keepHandlesDescribed(image));
  for (const field of ["value", "html", "place", "era", "busy"]) model.on(`change:${field}`, takeRealFrame);
  // A control holds back its last move while the kernel draws, so "rest" can overtake it, and is said again.
  for (const field of ["place", "era"]) model.on(`change:${field}`, () => lifeline.restSoon());
  model.on("msg:custom", takeMessage);
  takeRealFrame();

  return () => {
    listening.abort();
    lifeline.close();
    stops.forEach((stop) => stop());
  };
}

export default { render };
