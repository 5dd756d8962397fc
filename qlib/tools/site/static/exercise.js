// An exercise's code box. Her code runs in python/worker.js, and progress.js keeps it.
const SIZES = JSON.parse(document.currentScript.dataset.sizes);
const KEPT_SECTIONS = ["exercises", "solutions"]; // her attempt is kept as she types
const INDENT = "    ";

// One Python for the page. It tells its news to the exercise that she is working on.
const python = {
  worker: null,
  news: {},
  exercise: null,

  start(exercise) {
    if (this.exercise !== exercise && !this.exercise?.isChecking) {
      this.exercise?.hear({ isReady: true }); // which clears its progress bar
      this.exercise = exercise;
    }
    if (this.worker) return;
    this.worker = new Worker("python/worker.js", { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = () => this.hear({ failure: "Its files could not be fetched." });
    this.worker.postMessage({ sizes: SIZES });
    this.hear({ fetched: 0 });
  },

  hear(news) {
    this.news = news;
    if (news.failure) this.end();
    this.exercise.hear(news);
  },

  // Nothing less ends a loop: to interrupt a worker takes headers that a plain host does not send.
  end() {
    this.worker?.terminate();
    this.worker = null;
  },
};

class Exercise {
  constructor(root) {
    const { exercise: name, ...rest } = root.dataset;
    this.about = { name, ...rest };
    const parts = ["textarea", ".check", ".stop", ".restart", "progress", "[role=status]", ".verdict"];
    [this.box, this.checkButton, this.stopButton, this.restartButton, this.bar, this.status, this.verdict] = parts.map((part) => root.querySelector(part));
    this.checkButton.onclick = () => this.check();
    this.stopButton.onclick = () => this.stop();
    this.restartButton.onclick = () => this.restart();
    this.box.oninput = () => this.edited();
    this.box.onbeforeinput = (event) => this.indent(event);
    this.box.onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.check();
    };
    root.querySelector(".to-read").hidden = true;
    root.querySelector(".to-write").hidden = false;
    this.restore();
    for (const kind of ["pageshow", "storage"]) addEventListener(kind, () => this.restore());
  }

  restore() {
    const { attempts, exercises } = memory.read().progress;
    const code = attempts[this.about.name];
    if (typeof code === "string" && code !== this.box.value) this.box.value = code;
    if (!python.worker) this.status.textContent = this.about.name in exercises ? "You have solved this one." : "";
    this.fit();
  }

  fit() {
    this.box.rows = Math.max(4, this.box.value.split("\n").length + 1);
  }

  edited() {
    this.fit();
    memory.put("attempts", this.about.name, this.box.value);
    python.start(this);
  }

  // As typing would, so that Undo brings back what was there.
  type(text) {
    this.box.focus();
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  restart() {
    this.box.select();
    this.type(this.box.defaultValue);
  }

  // Enter keeps the indent, and Backspace takes back a level. Tab is left to move the focus.
  indent(event) {
    const { value, selectionStart: start, selectionEnd: end } = this.box;
    const line = value.slice(0, start).split("\n").pop();
    if (event.inputType === "insertLineBreak") {
      event.preventDefault();
      this.type(`\n${line.match(/^ */)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
    } else if (event.inputType === "deleteContentBackward" && start === end && /^( {4})+$/.test(line)) {
      this.box.selectionStart -= INDENT.length;
    }
  }

  check() {
    this.wanted = this.box.value;
    if (this.isChecking) return;
    this.sent = this.wanted;
    if (python.exercise?.isChecking) python.exercise.stop();
    python.start(this);
    this.setChecking(true);
    const { name } = this.about;
    const { progress } = memory.read();
    const kept = Object.fromEntries(KEPT_SECTIONS.map((section) => [section, progress[section][name] ?? null]));
    python.worker.postMessage({ request: { ...this.about, code: this.box.value, kept } });
    this.hear(python.news.verdict ? { isReady: true } : python.news);
  }

  stop() {
    const wasRunning = python.news.isReady || python.news.verdict;
    python.end();
    this.setChecking(false);
    this.bar.hidden = true;
    this.verdict.replaceChildren(); // it was about other code
    this.status.textContent = wasRunning ? "Stopped. Does a loop in your code never end?" : "Stopped.";
  }

  setChecking(isChecking) {
    this.isChecking = isChecking;
    if (document.activeElement === this.stopButton) this.checkButton.focus();
    this.stopButton.disabled = !isChecking;
    this.verdict.setAttribute("aria-busy", isChecking);
  }

  hear({ fetched, isStarting, isReady, verdict, failure }) {
    const total = Object.values(SIZES).reduce((sum, size) => sum + size);
    const say = (words) => words === this.status.textContent || (this.status.textContent = words);
    this.bar.hidden = fetched === undefined && !isStarting;
    if (fetched !== undefined) this.bar.value = fetched / total;
    if (fetched !== undefined) say(`Fetching Python: ${Math.round(total / 1e6)} MB, the first time only.`);
    if (isStarting) this.bar.removeAttribute("value");
    if (isStarting) say("Starting Python…");
    if (isReady) say(this.isChecking ? "Running…" : "");
    if (verdict || failure) this.setChecking(false);
    if (failure) say(`Python stopped. ${failure} Press Check to try again.`);
    if (verdict && this.sent !== this.wanted) this.check(); // she pressed Check again, on other code
    else if (verdict) this.show(verdict);
  }

  show({ html, kept }) {
    for (const [section, entry] of Object.entries(kept)) if (entry) memory.put(section, this.about.name, entry);
    const summaries = () => [...this.verdict.querySelectorAll("summary")];
    const unfolded = summaries().filter((one) => one.parentElement.open).map((one) => one.textContent);
    this.verdict.innerHTML = html;
    for (const one of summaries()) one.parentElement.open = unfolded.includes(one.textContent);
    this.status.textContent = memory.isKept ? "" : NOT_KEPT;
  }
}

// A page that was opened from a folder may not start a worker, so it stays as it is.
if (location.protocol !== "file:") for (const root of document.querySelectorAll(".exercise")) new Exercise(root);
