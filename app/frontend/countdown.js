// Counts down on the server's time. The device's own clock is never read.
import { request } from "./http.js";

const TICK = 200;
const RECHECK = 30000;
const RECHECK_AT_ZERO = 1000;

export class Countdown {
  #asked = performance.now();
  #ended = false;

  /** `onTick` is told the seconds left. `onEnd` is called once the server agrees that none are. */
  constructor(url, seconds, onTick, onEnd) {
    Object.assign(this, { url, onEnd });
    this.end = 1000 * seconds; // from when this page was asked for, which errs on the early side
    const tick = () => {
      const left = Math.max(this.end - performance.now(), 0) / 1000;
      onTick(left);
      if (performance.now() - this.#asked > (left ? RECHECK : RECHECK_AT_ZERO)) this.synchronise();
    };
    tick();
    setInterval(tick, TICK);
    // A sleeping device's timers stand still.
    document.addEventListener("visibilitychange", () => this.synchronise());
  }

  async synchronise() {
    const asked = (this.#asked = performance.now());
    const seconds = await request("GET", this.url).then((reply) => reply.json(), () => null);
    if (seconds === null || this.#ended) return;
    this.end = asked + 1000 * seconds;
    this.#ended = !seconds;
    if (this.#ended) this.onEnd();
  }
}
