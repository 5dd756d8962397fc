// What this browser remembers of her: {version, progress, place}. `progress` is the notebooks' progress file,
// whose format is in qlib/practice/progress.py, and `place` is where she last read.
const STORED_VERSION = 1;
const FILE_VERSION = 2;
const SECTIONS = ["predictions", "exercises", "panels", "attempts", "solutions"];
const NOT_KEPT = "This browser is not keeping your progress, so it lasts only while you stay on this page.";

const isTable = (value) => value?.constructor === Object;
const blankProgress = () => ({ version: FILE_VERSION, latest: null, ...Object.fromEntries(SECTIONS.map((name) => [name, {}])) });

function parseProgress(text) {
  let file;
  try { file = JSON.parse(text); } catch { /* refused below */ }
  if (file?.version > FILE_VERSION) throw new Error("That file was written by a newer kit than this site's.");
  if (file?.version === 1) file = { attempts: {}, solutions: {}, ...file, version: FILE_VERSION };
  const isWhole = file?.version === FILE_VERSION && SECTIONS.every((section) => isTable(file[section]));
  if (!isWhole) throw new Error("That is not a progress file. Choose qlib-progress.json.");
  return file;
}

const memory = {
  key: `qlib ${new URL(".", location).pathname}`, // one host may have several courses
  record: { version: STORED_VERSION, progress: blankProgress(), place: null },
  isKept: true,

  // Read afresh each time, since another tab may have added to it. What we cannot read is left alone.
  read() {
    try {
      const stored = this.isKept && JSON.parse(localStorage.getItem(this.key));
      if (stored && stored.version !== STORED_VERSION) throw new Error("another version");
      if (stored) this.record = { ...stored, progress: parseProgress(JSON.stringify(stored.progress)) };
    } catch {
      this.isKept = false;
    }
    return this.record;
  },

  change(edit) {
    edit(this.read());
    try {
      if (this.isKept) localStorage.setItem(this.key, JSON.stringify(this.record));
    } catch {
      this.isKept = false;
    }
  },

  put(section, name, value) {
    this.change(({ progress }) => Object.assign(progress, { latest: name, [section]: { ...progress[section], [name]: value } }));
    showTallies();
  },
};

function showTallies() {
  const { progress } = memory.read();
  for (const tally of document.querySelectorAll("[data-questions]")) {
    const [predictions, exercises] = JSON.parse(tally.dataset.questions);
    const done = [...predictions.map((name) => name in progress.predictions), ...exercises.map((name) => name in progress.exercises)];
    const count = done.filter(Boolean).length;
    tally.textContent = count === done.length ? "✓ done" : count ? `${count} of ${done.length} done` : "";
  }
}

function attendPrediction(box) {
  const name = box.dataset.prediction;
  for (const choice of box.querySelectorAll("summary")) {
    const fold = choice.parentElement;
    fold.open = memory.read().progress.predictions[name] === choice.textContent;
    choice.addEventListener("click", () => fold.open || memory.put("predictions", name, choice.textContent));
  }
}

// Her place is the last heading that has come into the upper half of the screen.
function followReading(lesson) {
  const headings = [...lesson.querySelectorAll("div.prose :is(h2, h3)[id]")];
  const note = () => {
    const heading = headings.findLast((one) => one.getBoundingClientRect().top < innerHeight / 2);
    const place = { page: location.pathname.split("/").pop(), heading: heading?.id ?? "", title: lesson.dataset.lesson };
    memory.change((record) => (record.place = place));
  };
  let pause;
  addEventListener("scroll", () => {
    clearTimeout(pause);
    pause = setTimeout(note, 200);
  });
  addEventListener("pageshow", note);
}

function offerToContinue() {
  const { place } = memory.read();
  const link = document.querySelector(".continue");
  if (!link || !place) return;
  link.href = `./${place.page}#${encodeURIComponent(place.heading)}`;
  link.textContent = `Continue: ${place.title}`;
  link.hidden = false;
  document.querySelector(".start").hidden = true;
}

// The file adds to what is here. Where both have code for one exercise, she chooses.
function loadProgress(file) {
  const here = memory.read().progress;
  const clashes = Object.keys(file.attempts).filter((name) => name in here.attempts && here.attempts[name] !== file.attempts[name]);
  const question = `This browser has other code for ${clashes.join(", ")}. OK takes the file's code, and Cancel keeps what is here.`;
  const [older, newer] = !clashes.length || confirm(question) ? [here, file] : [file, here];
  const merged = Object.fromEntries(SECTIONS.map((section) => [section, { ...older[section], ...newer[section] }]));
  memory.change((record) => Object.assign(record.progress, merged, { latest: file.latest }));
  showTallies();
  return `Loaded. Predictions answered: ${Object.keys(file.predictions).length}. Exercises solved: ${Object.keys(file.exercises).length}.`;
}

function offerFile(section) {
  const [picker, status] = [section.querySelector("input"), section.querySelector("[role=status]")];
  section.querySelector(".download").onclick = () => {
    const file = new Blob([JSON.stringify(memory.read().progress, null, 1)], { type: "application/json" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "qlib-progress.json" }).click();
  };
  section.querySelector(".load").onclick = () => picker.click();
  picker.onchange = async () => {
    try {
      const loaded = loadProgress(parseProgress(await picker.files[0].text()));
      status.textContent = memory.isKept ? loaded : NOT_KEPT;
    } catch (error) {
      status.textContent = error.message;
    }
    picker.value = "";
  };
  memory.read();
  status.textContent = memory.isKept ? "" : NOT_KEPT;
  section.hidden = false;
}

document.querySelectorAll("[data-prediction]").forEach(attendPrediction);
document.querySelectorAll("[data-lesson]").forEach(followReading);
document.querySelectorAll("#progress").forEach(offerFile);
offerToContinue();
showTallies();
for (const kind of ["pageshow", "storage"]) addEventListener(kind, () => [showTallies(), offerToContinue()]);
