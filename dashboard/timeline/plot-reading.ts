// What to read from the time plot's buckets: the height of its scale, its breaks, and the frame at a point.
import type { Interval } from '../client/address';
import type { Plot } from '../client/types';
import { roundSpan } from './axis';

export const SERIES = ['frame_ms', 'gpu_ms', 'cpu_ms'] as const;

/** Spikes up to this many times the usual frame are drawn to scale. Taller ones get a mark with their time. */
const TALLEST_TO_SCALE = 3;
/** A level that lasts this many frames and this long is a scene, not a spike. */
const SUSTAINED = { frames: 4, ms: 250 };
/** How far the frames of such a scene may rise above its level and still be drawn to scale. */
const SCENE_SPREAD = 1.5;
/** A growing plot keeps its scale until that is this many times too tall. */
const SLACK = 4;
const HEADROOM = 1.05;

/** The longest reading of any series in a bucket, and its frame. */
export function worstOf(plot: Plot, bucket: number): { ms: number; frame: number | null } {
  let worst: { ms: number; frame: number | null } = { ms: -Infinity, frame: null };
  for (const name of SERIES) {
    const ms = plot[name].max[bucket] ?? null;
    if (ms !== null && ms > worst.ms) worst = { ms, frame: plot[name].max_frame[bucket] ?? null };
  }
  return worst;
}

/** The time that a bucket's frames cover. They run back from the end of the last one. */
export function bucketInterval(plot: Plot, bucket: number): Interval {
  const to = plot.at_ms[bucket]!;
  return { from: to - (plot.frame_ms.mean[bucket] ?? 0) * plot.frames[bucket]!, to };
}

export function bucketsIn(plot: Plot, view: Interval): number[] {
  return [...plot.at_ms.keys()].filter((bucket) => {
    const { from, to } = bucketInterval(plot, bucket);
    return to >= view.from && from <= view.to;
  });
}

/** The highest frame time that every frame of some sustained stretch reaches, or 0. */
function sustainedLevel(plot: Plot, buckets: number[]): number {
  let highest = 0;
  for (let first = 0; first < buckets.length; first++) {
    let [level, frames, ms] = [Infinity, 0, 0];
    for (let next = first; next < buckets.length && level > highest; next++) {
      const bucket = buckets[next]!;
      level = Math.min(level, plot.frame_ms.min[bucket] ?? 0);
      frames += plot.frames[bucket]!;
      ms += plot.frames[bucket]! * (plot.frame_ms.mean[bucket] ?? 0);
      if (frames >= SUSTAINED.frames && ms >= SUSTAINED.ms) highest = Math.max(highest, level);
    }
  }
  return highest;
}

/** The milliseconds at the top of the plot. It stays at `held` for as long as that will do. */
export function plotCeiling(plot: Plot, buckets: number[], held: number | null = null): number {
  const heights = buckets.map((bucket) => worstOf(plot, bucket).ms).sort((a, b) => a - b);
  const usual = heights[Math.floor((heights.length - 1) * 0.9)] ?? 1000 / 60;
  const sustained = sustainedLevel(plot, buckets);
  const reach = Math.max(usual * TALLEST_TO_SCALE, sustained * SCENE_SPREAD);
  const wanted = roundSpan((heights.findLast((ms) => ms <= reach) ?? usual) * HEADROOM);
  const willDo = held !== null && held >= Math.max(usual, sustained) * HEADROOM && held < wanted * SLACK;
  return willDo ? held : wanted;
}

/** The worst bucket within `reachMs` of a time, so that a spike one pixel wide is easy to click. */
export function bucketNear(plot: Plot, atMs: number, reachMs: number): number | null {
  return bucketsIn(plot, { from: atMs - reachMs, to: atMs + reachMs }).reduce<number | null>(
    (best, next) => (best !== null && worstOf(plot, best).ms >= worstOf(plot, next).ms ? best : next),
    null,
  );
}

/** Splits buckets into runs that have readings and no gap or interruption between them. A line never joins two runs. */
export function unbrokenRuns(plot: Plot, buckets: number[], values: (number | null)[]): number[][] {
  const runs: number[][] = [];
  const breaks = [...plot.gaps, ...plot.interrupted].map(({ end_at_ms }) => end_at_ms);
  let previous: number | null = null;
  for (const bucket of buckets) {
    if (values[bucket] == null) {
      previous = null;
      continue;
    }
    const [after, before] = [previous === null ? NaN : plot.at_ms[previous]!, plot.at_ms[bucket]!];
    const broken = previous === null || breaks.some((atMs) => atMs > after && atMs < before);
    if (broken) runs.push([]);
    runs.at(-1)!.push(bucket);
    previous = bucket;
  }
  return runs;
}

export interface CaptureMark {
  id: string;
  frame: number;
  atMs: number;
}

/** Places captures on the plot. `detail` has only the frames of a zoom, and places those more exactly than `whole`. */
export function placeCaptures(
  captures: { id: string; frame: number }[],
  whole: Plot,
  detail: Plot | null,
): CaptureMark[] {
  return captures.flatMap(({ id, frame }) => {
    const slowed =
      detail?.captured.find(
        ({ first_frame, frames }) => first_frame <= frame && frame < first_frame + frames,
      ) ?? whole.captured.findLast(({ first_frame }) => first_frame <= frame);
    return slowed ? { id, frame, atMs: (slowed.begin_at_ms + slowed.end_at_ms) / 2 } : [];
  });
}

export interface NoteMark {
  frame: number;
  by: string;
  text: string;
}

/** Where each note's frame is, to within a bucket. One whose frame is outside the plot is left out. */
export function placeNotes(notes: NoteMark[], plot: Plot): (NoteMark & { atMs: number })[] {
  return notes.flatMap((note) => {
    const distance = (bucket: number) => Math.abs((plot.frame_ms.max_frame[bucket] ?? Infinity) - note.frame);
    const nearest = plot.at_ms.reduce(
      (best, _, bucket) => (distance(bucket) < distance(best) ? bucket : best),
      0,
    );
    if (!(distance(nearest) <= plot.frames[nearest]!)) return [];
    const { from, to } = bucketInterval(plot, nearest);
    return { ...note, atMs: (from + to) / 2 };
  });
}
