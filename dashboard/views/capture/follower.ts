// A panel's own copy of what is on view, which may trail a held key so that stepping stays smooth.
import type { CaptureState } from '../../client/capture-address';
import { Signal } from '../../client/signal';

/** Text that changes faster than this cannot be read. */
const TRAIL_MS = 200;

export class Follower {
  readonly changed = new Signal();
  private latest: CaptureState;
  private waiting = 0;

  constructor(public state: CaptureState) {
    this.latest = state;
  }

  follow(state: CaptureState, mayTrail: boolean): void {
    this.latest = state;
    if (mayTrail) this.waiting ||= window.setTimeout(this.catchUp, TRAIL_MS);
    else this.catchUp();
  }

  readonly catchUp = (): void => {
    clearTimeout(this.waiting);
    this.waiting = 0;
    if (this.state === this.latest) return;
    this.state = this.latest;
    this.changed.emit();
  };
}
