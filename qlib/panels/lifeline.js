const REST_MS = 400;
const PATIENCE_MS = 3000;
const TRAINING_PATIENCE_MS = 60_000;

// Tells the kernel when the hand has come to rest, and notices when no answer comes.
class Lifeline {
  #resting;
  #waiting;
  #touch = null; // when she last touched the panel, until the kernel has answered that very touch

  constructor(send, isBusy, showSilence) {
    Object.assign(this, { send, isBusy, showSilence });
  }

  #expectAnswer() {
    const patience = this.isBusy() ? TRAINING_PATIENCE_MS : PATIENCE_MS;
    this.#waiting ??= setTimeout(() => this.showSilence(true), patience);
  }

  restSoon() {
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.send({ kind: "rest", touch: this.#touch }), REST_MS);
  }

  touched() {
    this.#touch = performance.now();
    this.#expectAnswer();
    this.restSoon();
  }

  // Any other message may have left before her touch, so it only makes the wait start again.
  heard(answered) {
    if (answered === this.#touch) this.#touch = null;
    clearTimeout(this.#waiting);
    this.#waiting = undefined;
    this.showSilence(false);
    if (this.#touch !== null || this.isBusy()) this.#expectAnswer();
  }

  close() { [this.#resting, this.#waiting].forEach(clearTimeout); }
}
