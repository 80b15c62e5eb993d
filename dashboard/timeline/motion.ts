// Eases named values towards their targets from one paint to the next, and knows when all have arrived.

const TIME_CONSTANT_MS = 60;
const FIRST_STEP_MS = 16;

export class Motion {
  /** Whether any value eased since `begin` has further to go. */
  moving = false;
  private previous = new Map<string, number>();
  private current = new Map<string, number>();
  private lastMs = 0;
  private progress = 1;

  /** Starts a paint. With `jump`, everything arrives at once. A value left out of a paint is forgotten. */
  begin(nowMs: number, jump: boolean): void {
    const elapsed = this.moving ? nowMs - this.lastMs : FIRST_STEP_MS;
    this.progress = jump ? 1 : 1 - Math.exp(-elapsed / TIME_CONSTANT_MS);
    this.lastMs = nowMs;
    this.moving = false;
    this.previous = this.current;
    this.current = new Map();
  }

  /** A new value begins at `start`. Within `near` of the target, it has arrived. */
  ease(key: string, target: number, near = 0.5, start = target): number {
    const last = this.previous.get(key) ?? start;
    let value = last + (target - last) * this.progress;
    if (Math.abs(target - value) > near) this.moving = true;
    else value = target;
    this.current.set(key, value);
    return value;
  }
}
