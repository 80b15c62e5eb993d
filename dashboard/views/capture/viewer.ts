// What every part of the capture viewer shares: the capture, what is on view, and the ways to change that.
import { createContext, useContext, useSyncExternalStore } from 'react';
import { formatAddress } from '../../client/address';
import { currentPath, withBase } from '../../client/base';
import type { CaptureState } from '../../client/capture-address';
import type { CaptureModel } from '../../client/capture-model';
import { findDraws } from '../../client/capture-search';
import { drawOnView, stepFrom, type Step } from '../../client/capture-steps';
import { outputSubject } from '../../client/picture-address';
import { Signal } from '../../client/signal';
import type { Point } from '../../timeline/gestures';
import { Replayer } from '../replay/replayer';
import { go } from '../shell/navigation';
import { Follower } from './follower';

/** A run of changes reaches the URL once it has rested this long: browsers refuse a flood of them. */
const SETTLE_MS = 200;

export interface Peek {
  draw: number;
  /** In the window. Null lights the draw's tick and card, and shows no picture. */
  at: Point | null;
  /** It was the draw's pass that was pointed at. */
  wholePass?: boolean;
  /** `at` is the end of a row, which the picture goes beside. */
  beside?: boolean;
  output?: number;
  /** Shows the output as the draw found it. */
  unwritten?: boolean;
}

function sharePictures(model: CaptureModel, one: number, other: number): boolean {
  const pass = model.passOf(one);
  return (
    pass === model.passOf(other) &&
    model.frame.passes[pass]!.outputs.every(
      (_, output) => model.pictureAfter(one, output).picture === model.pictureAfter(other, output).picture,
    )
  );
}

export class Viewer {
  readonly changed = new Signal();
  readonly peeked = new Signal();
  /** The details trail a held key. The inspector does so only until a draw with a new picture. */
  readonly details: Follower;
  readonly inspector: Follower;
  readonly replayer: Replayer;
  peeking: Peek | null = null;
  private held = false;
  private lastBurst = '';
  private settling = 0;
  private search = { text: '', found: null as number[] | null };

  constructor(
    readonly model: CaptureModel,
    public state: CaptureState,
  ) {
    this.details = new Follower(state);
    this.inspector = new Follower(state);
    this.replayer = new Replayer(model);
  }

  /** Name a `burst` for a change that repeats, so that Back undoes the whole run. A new `draw` forgets the place in the last one's details. */
  readonly update = (change: Partial<CaptureState>, burst = ''): void => {
    const state = this.after(change);
    if (this.hrefOf(state) === this.hrefOf(this.state)) return;
    const continues = burst !== '' && burst === this.lastBurst;
    this.lastBurst = burst;
    if (!continues) this.settle();
    this.state = state;
    clearTimeout(this.settling);
    if (continues) this.settling = window.setTimeout(this.settle, SETTLE_MS);
    else go({ page: 'capture', capture: this.model.id, state });
    this.announce(this.held && burst === 'step');
  };

  /** Tells whether a key is repeating. */
  hold(held: boolean): void {
    this.held = held;
    if (!held) for (const follower of [this.details, this.inspector]) follower.catchUp();
  }

  /** The chosen draw. A link may name one past the frame's end, which stands for the last. */
  get chosen(): number | null {
    return this.state.draw === null ? null : drawOnView(this.model, this.state);
  }

  /** The draws that the search finds, or null when there is no search. */
  get found(): number[] | null {
    const text = this.state.search;
    if (text !== this.search.text) this.search = { text, found: findDraws(this.model, text) };
    return this.search.found;
  }

  step(step: Step): void {
    const draw = stepFrom(this.model, this.found, this.state.draw, step);
    if (draw === null) return;
    this.peek(null);
    this.update({ draw }, 'step');
  }

  /** The change that chooses a draw and, if it is given, shows that output of its pass. */
  showing(draw: number, output = -1): Partial<CaptureState> {
    const pass = this.model.frame.passes[this.model.passOf(draw)];
    if (!pass?.outputs[output]) return { draw };
    return {
      draw,
      inspector: { ...this.state.inspector, subject: output ? outputSubject(pass, output) : null },
    };
  }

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
    if (currentPath() === `/captures/${this.model.id}`)
      go({ page: 'capture', capture: this.model.id, state: this.state }, true);
  };

  /** Takes the view from the URL, as after Back. */
  restore(state: CaptureState): void {
    clearTimeout(this.settling);
    [this.state, this.settling, this.lastBurst] = [state, 0, ''];
    this.peek(null);
    this.announce(false);
  }

  private announce(hurried: boolean): void {
    const { model, state, details, inspector } = this;
    this.changed.emit();
    details.follow(state, hurried);
    inspector.follow(
      state,
      hurried &&
        !state.replay &&
        sharePictures(model, drawOnView(model, inspector.state), drawOnView(model, state)),
    );
  }

  private after(change: Partial<CaptureState>): CaptureState {
    const moved = change.draw !== undefined && change.draw !== this.state.draw;
    return { ...this.state, ...(moved && { at: null }), ...change };
  }

  private hrefOf(state: CaptureState): string {
    return withBase(formatAddress({ page: 'capture', capture: this.model.id, state }));
  }
}

export const ViewerContext = createContext<Viewer | null>(null);

/** Within it, `useViewed` and `useCapture` read this follower's state. */
export const FollowerContext = createContext<Follower | null>(null);

/** Never causes a render, so it suits what must stay still while the user steps. */
export const useViewer = (): Viewer => useContext(ViewerContext)!;

/** One value worked out from the state. Causes a render only when that value changes. */
export function useViewed<Value>(select: (state: CaptureState) => Value): Value {
  const viewer = useViewer();
  const source = useContext(FollowerContext) ?? viewer;
  return useSyncExternalStore(source.changed.subscribe, () => select(source.state));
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
