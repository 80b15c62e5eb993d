// What every part of the capture viewer shares: the capture, what is on view, and the ways to change that.
import { createContext, useContext, useSyncExternalStore } from 'react';
import { formatAddress } from '../../client/address';
import type { CaptureState } from '../../client/capture-address';
import type { CaptureModel } from '../../client/capture-model';
import { drawOnView, withDraw } from '../../client/capture-steps';
import { Signal } from '../../client/signal';
import type { Point } from '../../timeline/gestures';
import { go } from '../shell/navigation';

/** A run of changes reaches the URL once it has rested this long: browsers refuse a flood of them. */
const SETTLE_MS = 200;
/** A change within this long of the last of its kind takes its place in the history. */
const BURST_MS = 1500;

export interface Peek {
  draw: number;
  /** In the window. Null lights the draw's tick and card, and shows no picture. */
  at: Point | null;
  /** It was the draw's pass that was pointed at. */
  wholePass?: boolean;
  output?: number;
}

export class Viewer {
  readonly changed = new Signal();
  readonly peeked = new Signal();
  peeking: Peek | null = null;
  private last = { burst: '', atMs: 0 };
  private settling = 0;

  constructor(
    readonly model: CaptureModel,
    public state: CaptureState,
  ) {}

  /** Name a `burst` for a change that repeats, so that Back undoes the whole run. A new `draw` resets what belonged to the last. */
  readonly update = (change: Partial<CaptureState>, burst = ''): void => {
    const state = this.after(change);
    if (this.hrefOf(state) === this.hrefOf(this.state)) return;
    const atMs = performance.now();
    const continues = burst !== '' && burst === this.last.burst && atMs - this.last.atMs < BURST_MS;
    this.last = { burst, atMs };
    if (!continues) this.settle();
    this.state = state;
    clearTimeout(this.settling);
    if (continues) this.settling = window.setTimeout(this.settle, SETTLE_MS);
    else go({ page: 'capture', capture: this.model.id, state });
    this.changed.emit();
  };

  /** The URL of the view that `update` would give. */
  readonly href = (change: Partial<CaptureState>): string => this.hrefOf(this.after(change));

  readonly peek = (peek: Peek | null): void => {
    if (peek === this.peeking) return;
    this.peeking = peek;
    this.peeked.emit();
  };

  /** Brings the URL up to date. */
  readonly settle = (): void => {
    if (!this.settling) return;
    clearTimeout(this.settling);
    this.settling = 0;
    if (location.pathname === `/captures/${this.model.id}`)
      go({ page: 'capture', capture: this.model.id, state: this.state }, true);
  };

  /** Takes the view from the URL, as after Back. */
  restore(state: CaptureState): void {
    if (this.hrefOf(state) === this.hrefOf(this.state)) return;
    clearTimeout(this.settling);
    [this.state, this.settling, this.last] = [state, 0, { burst: '', atMs: 0 }];
    this.peek(null);
    this.changed.emit();
  }

  private after(change: Partial<CaptureState>): CaptureState {
    return {
      ...(change.draw === undefined ? this.state : withDraw(this.model, this.state, change.draw)),
      ...change,
    };
  }

  private hrefOf(state: CaptureState): string {
    return formatAddress({ page: 'capture', capture: this.model.id, state });
  }
}

export const ViewerContext = createContext<Viewer | null>(null);

/** Never causes a render, so it suits what must stay still while the user steps. */
export const useViewer = (): Viewer => useContext(ViewerContext)!;

/** One value worked out from the state. Causes a render only when that value changes. */
export function useViewed<Value>(select: (state: CaptureState) => Value): Value {
  const viewer = useViewer();
  return useSyncExternalStore(viewer.changed.subscribe, () => select(viewer.state));
}

export interface CaptureView extends Pick<Viewer, 'model' | 'state' | 'update' | 'href' | 'peek'> {
  /** The draw on view, and its pass. Both always exist. */
  draw: number;
  pass: number;
}

export function useCapture(): CaptureView {
  const { model, update, href, peek } = useViewer();
  const state = useViewed((whole) => whole);
  const draw = drawOnView(model, state);
  return { model, state, draw, pass: model.passOf(draw), update, href, peek };
}
