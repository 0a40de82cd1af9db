// Counts down on the server's time. The device's own clock is never read.
import { request } from "./http.js";

const TICK = 200;
const PATIENCE = 10000;
const RECHECK = 15000; // which is also how long an announcement can take
const RECHECK_AT_ZERO = 1000;

export class Countdown {
  // Infinity while it waits for an answer and once the end is certain, or a class would swamp the server.
  #heard = performance.now();
  #isStopped = false;

  /** `onTick` is told the seconds left, `onNews` what the server says with them, and `onTrouble` why it does not. */
  constructor(url, seconds, onTick, onNews, onTrouble) {
    Object.assign(this, { url, onNews, onTrouble });
    this.end = 1000 * seconds; // from when this page was asked for, which errs on the early side
    const tick = () => {
      if (this.#isStopped) return;
      const left = Math.max(this.end - performance.now(), 0) / 1000;
      onTick(left);
      if (performance.now() - this.#heard > (left ? RECHECK : RECHECK_AT_ZERO)) this.synchronise();
    };
    tick();
    setInterval(tick, TICK);
    // A sleeping device's timers stand still.
    document.addEventListener("visibilitychange", () => this.synchronise());
  }

  stop() {
    this.#isStopped = true;
  }

  async synchronise() {
    if (this.#isStopped) return;
    const asked = performance.now();
    this.#heard = Infinity;
    const options = { signal: AbortSignal.timeout(PATIENCE) };
    const news = await request("GET", this.url, undefined, options).then((reply) => reply.json()).catch((error) => void (this.#isStopped || this.onTrouble(error)));
    if (news?.seconds_left !== 0) this.#heard = performance.now();
    if (!news || this.#isStopped) return;
    this.end = asked + 1000 * news.seconds_left;
    await this.onNews(news);
  }
}
