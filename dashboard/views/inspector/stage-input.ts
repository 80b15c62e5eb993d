// Turns mouse, trackpad and touch input on a picture into zooms and pans in two directions, taps and hovers.
import type { Point } from '../../timeline/gestures';
import { clamp } from '../../timeline/viewport';

export interface InputTarget {
  zoomBy(factor: number, anchor: Point): void;
  panBy(right: number, down: number): void;
  hover(point: Point | null): void;
  tap(point: Point): void;
}

const TAP_PX = 4;
/** A wheel never moves sideways and two fingers nearly always do, so the rest of that swipe pans too. */
const SWIPE_MS = 250;

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

export function attachInput(canvas: HTMLElement, target: InputTarget, signal: AbortSignal): void {
  const fingers = new Map<number, Point>();
  let dragged = false;
  let swipedAtMs = -Infinity;
  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    const lines = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
    const [x, y] = [event.deltaX * lines, event.deltaY * lines];
    if (!event.ctrlKey && (x !== 0 || event.shiftKey || event.timeStamp - swipedAtMs < SWIPE_MS)) {
      swipedAtMs = event.timeStamp;
      target.panBy(-x, -y);
    } else {
      // A trackpad's pinch comes as Ctrl and a wheel of a few pixels.
      target.zoomBy(2 ** clamp(-y / (event.ctrlKey ? 70 : 200), -1, 1), pointOf(event));
    }
  };

  const press = (event: PointerEvent) => {
    if (event.button === 1) event.preventDefault();
    else if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    dragged = fingers.size > 0 || event.button === 1;
    fingers.set(event.pointerId, pointOf(event));
  };

  const move = (event: PointerEvent) => {
    const [last, point] = [fingers.get(event.pointerId), pointOf(event)];
    if (event.pointerType !== 'touch') target.hover(point);
    if (!last || !(dragged ||= distance(last, point) > TAP_PX)) return;
    fingers.delete(event.pointerId);
    const [other] = fingers.values();
    fingers.set(event.pointerId, point);
    if (!other) return target.panBy(point.x - last.x, point.y - last.y);
    target.panBy((point.x - last.x) / 2, (point.y - last.y) / 2);
    const middle = { x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 };
    target.zoomBy(Math.max(20, distance(point, other)) / Math.max(20, distance(last, other)), middle);
  };

  const lift = (event: PointerEvent) => {
    const start = fingers.get(event.pointerId);
    fingers.delete(event.pointerId);
    if (start && !dragged && event.type === 'pointerup') target.tap(start);
  };

  canvas.addEventListener('wheel', wheel, { signal, passive: false });
  canvas.addEventListener('pointerdown', press, { signal });
  canvas.addEventListener('pointermove', move, { signal });
  canvas.addEventListener('pointerup', lift, { signal });
  canvas.addEventListener('pointercancel', lift, { signal });
  canvas.addEventListener('pointerleave', () => target.hover(null), { signal });
}
