// The draw's edges over its picture, a device pixel wide at any zoom.
import type { ReactNode } from 'react';
import { formatCount, plural, sentence } from '../../client/format';
import type { Size } from '../../client/picture-texels';
import type { Surface } from '../../timeline/surface';
import { Note } from '../inspector/Inspector';
import type { Overlay, Spot } from '../inspector/stage-paint';
import { useReplayed } from './queries';

const COLOUR = '#5dff7a';
/** A canvas strokes many short paths far faster than one long one. */
const EDGES_IN_PATH = 256;
/** Edges this long on screen have a dark outline, to show on any picture. Shorter ones would hide it, so they fade. */
const ROOMY_PIXELS = 16;
const LEAST_OPACITY = 0.35;
const MOST_OUTLINED = 60_000;

/** In texels; infinite for points. */
function meanLength(edges: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < edges.length; at += 4)
    sum += Math.hypot(edges[at + 2]! - edges[at]!, edges[at + 3]! - edges[at + 1]!);
  return (4 * sum) / edges.length || Infinity;
}

class WireOverlay implements Overlay {
  /** The option keeps it off the GPU, where a browser takes seconds over a dense mesh's strokes. */
  private readonly context = document.createElement('canvas').getContext('2d', { willReadFrequently: true })!;
  private drawn = '';

  private readonly length: number;

  constructor(private readonly edges: Float32Array) {
    this.length = meanLength(edges);
  }

  paint(surface: Surface, spot: Spot, full: Size): void {
    const { canvas } = this.context;
    const { width, height } = surface.context.canvas;
    const key = JSON.stringify([spot, width, height]);
    const room = (this.length * spot.width * devicePixelRatio) / full.width / ROOMY_PIXELS;
    if (key !== this.drawn) {
      Object.assign(canvas, { width, height });
      if (room >= 1 && this.edges.length <= 4 * MOST_OUTLINED) this.stroke(spot, full, '#0009', 3);
      this.stroke(spot, full, COLOUR, 1);
      this.drawn = key;
    }
    surface.context.save();
    surface.context.globalAlpha = Math.min(1, LEAST_OPACITY + room);
    surface.context.drawImage(canvas, 0, 0, surface.width, surface.height);
    surface.context.restore();
  }

  private stroke(spot: Spot, full: Size, strokeStyle: string, lineWidth: number): void {
    const { context, edges } = this;
    const { width, height } = context.canvas;
    const across = (spot.width / full.width) * devicePixelRatio;
    const down = ((spot.flip ? -spot.height : spot.height) / full.height) * devicePixelRatio;
    const left = spot.left * devicePixelRatio;
    const top = (spot.flip ? spot.top + spot.height : spot.top) * devicePixelRatio;
    Object.assign(context, { strokeStyle, lineWidth }).beginPath();
    for (let at = 0, waiting = 0; at < edges.length; at += 4) {
      const [x0, y0] = [left + edges[at]! * across, top + edges[at + 1]! * down];
      const [x1, y1] = [left + edges[at + 2]! * across, top + edges[at + 3]! * down];
      if (Math.max(x0, x1) < 0 || Math.max(y0, y1) < 0) continue;
      if (Math.min(x0, x1) > width || Math.min(y0, y1) > height) continue;
      if (x0 === x1 && y0 === y1) context.rect(x0 - 1.5, y0 - 1.5, 3, 3);
      else {
        context.moveTo(x0, y0);
        context.lineTo(x1, y1);
      }
      if (++waiting % EDGES_IN_PATH) continue;
      context.stroke();
      context.beginPath();
    }
    context.stroke();
  }
}

export function useWire(step: number, enabled: boolean): { overlay?: Overlay; note: ReactNode } {
  const { data, error, isFetching } = useReplayed(
    ['wire', step],
    async ({ engine, session }, asking) => {
      const wire = await engine.wire(session, step, asking);
      return { ...wire, overlay: new WireOverlay(wire.edges) };
    },
    { enabled },
  );
  if (error) return { note: <Note trouble>No wire. {sentence(error.message)}</Note> };
  if (!data) return { note: isFetching && <Note>Running the vertex shader…</Note> };
  const { overlay, traced, primitives, seen, uncounted } = data;
  const partial = traced < primitives || uncounted;
  const note = (
    <Note trouble={partial}>
      <b>Wire</b> of {partial && `the first ${formatCount(traced)} of `}
      {uncounted && 'at least '}
      {plural(primitives, 'primitive')}
      {seen < traced && `; ${formatCount(traced - seen)} with no edge inside the frustum`}
    </Note>
  );
  return { overlay, note };
}
