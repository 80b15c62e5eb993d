// Which part of a graph's axis is on view. Every graph zooms and pans through this.
import type { Interval } from '../client/address';
import { Signal } from '../client/signal';

export const lengthOf = (interval: Interval): number => interval.to - interval.from;
export const clamp = (value: number, low: number, high: number): number =>
  Math.min(high, Math.max(low, value));

/** Slides `view` into `bounds`, and changes its length only if that is too long or too short. */
export function confine(view: Interval, bounds: Interval, shortest: number): Interval {
  const length = clamp(lengthOf(view), shortest, lengthOf(bounds));
  const from = clamp(view.from, bounds.from, bounds.to - length);
  return { from, to: from + length };
}

const same = (a: Interval | null, b: Interval | null) => a?.from === b?.from && a?.to === b?.to;

export interface ViewportState {
  /** What is on view: the zoom, or else the graph's own choice. */
  view: Interval;
  bounds: Interval;
  zoom: Interval | null;
}

export class Viewport {
  /** `direct` is set when a finger or button is dragging the view, which must then not lag. */
  readonly changed = new Signal<[direct: boolean]>();
  /** The user changed the zoom. */
  readonly moved = new Signal<[zoom: Interval | null]>();
  /** A new object after each change. */
  state: ViewportState;
  private home: Interval = { from: 0, to: 1 };

  /** `shortest` is the deepest zoom, in the axis's units. */
  constructor(private readonly shortest: number) {
    this.state = { view: this.home, bounds: this.home, zoom: null };
  }

  /** `home` is shown when there is no zoom. The user can pan as far as `bounds`. */
  setExtent(home: Interval, bounds: Interval = home): void {
    if (same(home, this.home) && same(bounds, this.state.bounds)) return;
    this.home = home;
    this.publish(this.state.zoom, bounds, false);
  }

  /** Takes a zoom from a link. It is not confined, since the data may be yet to come. */
  restore(zoom: Interval | null): void {
    if (same(zoom, this.state.zoom)) return;
    const to = zoom && Math.max(zoom.to, zoom.from + this.shortest);
    this.publish(zoom && to !== null ? { from: zoom.from, to } : null, this.state.bounds, false);
  }

  /** A factor above 1 zooms in. The point `anchor` of the way across the view stays where it is. */
  zoomBy(factor: number, anchor = 0.5, direct = false): void {
    const { view, bounds } = this.state;
    const length = clamp(lengthOf(view) / factor, this.shortest, lengthOf(bounds));
    const from = view.from + anchor * (lengthOf(view) - length);
    this.show({ from, to: from + length }, direct);
  }

  /** Moves by a share of the view's length. */
  panBy(share: number, direct = false): void {
    const { view } = this.state;
    const distance = share * lengthOf(view);
    this.show({ from: view.from + distance, to: view.to + distance }, direct);
  }

  /** Null returns to the graph's own choice. */
  show(wanted: Interval | null, direct = false): void {
    let zoom = wanted && confine(wanted, this.state.bounds, this.shortest);
    const slack = lengthOf(this.home) * 1e-9;
    if (zoom && Math.abs(zoom.from - this.home.from) + Math.abs(zoom.to - this.home.to) <= slack) zoom = null;
    if (same(zoom, this.state.zoom)) return;
    this.publish(zoom, this.state.bounds, direct);
    this.moved.emit(zoom);
  }

  private publish(zoom: Interval | null, bounds: Interval, direct: boolean): void {
    this.state = { view: zoom ?? this.home, bounds, zoom };
    this.changed.emit(direct);
  }
}
