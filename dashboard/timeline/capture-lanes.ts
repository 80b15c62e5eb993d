// A capture as the scope's kind of frame, so that the same layout and painting serve both, and what each lane holds when.
import { nanosecondsToMs } from '../client/capture-describe';
import type { CaptureModel } from '../client/capture-model';
import { programName } from '../client/capture-search';
import type { Ref } from '../client/capture-types';
import type { Axis } from '../client/parameters';
import type { Draws, Frame, Lane, Pass, Timed } from '../client/types';
import { CLEAR, DISPATCH, evenlySpaced } from './draw-strip';
import { layOut, sumKnown, type Layout } from './layout';

const NO_TARGET = 'none';
/** More than in the scope, so that every pass has room for its picture. */
const EVEN_SHARE = 0.7;

const timed = (ms: number | null): Timed => ({ now: null, typical: ms, smoothed: ms, longest: null });

function lanesOf(model: CaptureModel): Lane[] {
  const { passes } = model.frame;
  const ids = new Set(
    passes.flatMap(({ outputs }) => (outputs.length ? outputs.map(({ target }) => target) : null)),
  );
  const lanes = [...ids].map((id): Lane => {
    const target = id === null ? undefined : model.target(id);
    return {
      id: String(id ?? NO_TARGET),
      name: id === null ? 'No known target' : model.targetName(id),
      kind: (target?.kind.toLowerCase() ?? 'none') as Lane['kind'],
      format: target?.format ?? null,
      width: target?.width || null,
      height: target?.height || null,
      layers: target?.layers ?? 1,
      levels: target?.levels ?? 1,
      samples: target?.samples ?? 1,
      bytes: null,
      idle_ms: 0,
    };
  });
  return lanes.sort((a, b) => Number(a.kind === 'screen') - Number(b.kind === 'screen'));
}

function drawsOf(model: CaptureModel, pass: number, name: (text: string) => number): Draws | null {
  const { kind } = model.frame.passes[pass]!;
  const own = model.frame.draws.slice(model.firstDraw(pass), model.lastDraw(pass) + 1);
  if (own.length === 0 || (kind !== 'Render' && kind !== 'Compute')) return null;
  return {
    kind: own.map((draw) => (draw.kind === 'Clear' ? CLEAR : draw.kind === 'Dispatch' ? DISPATCH : 0)),
    label: own.map((draw) => name(draw.label ?? '')),
    program: own.map((draw) => name(programName(model, draw))),
    vertices: own.map(({ vertices }) => (vertices < 0 ? null : vertices)),
    instances: own.map(({ instances }) => instances),
    mode: [],
    flags: [],
    reads: [],
  };
}

function passOf(model: CaptureModel, index: number, name: (text: string) => number): Pass {
  const { kind, outputs, groups, reads_unknown } = model.frame.passes[index]!;
  const history = model.capture.history[index];
  const draws = drawsOf(model, index, name);
  const count = (wanted: number) => draws?.kind.filter((own) => own === wanted).length ?? 0;
  const offset = nanosecondsToMs(history?.cpu_offset_ns) ?? 0;
  return {
    id: String(index),
    name: model.passName(index),
    kind: kind.toLowerCase() as Pass['kind'],
    groups,
    targets: (outputs.length ? outputs : [{ target: NO_TARGET, level: 0, layer: 0 }]).map(
      ({ target, level, layer }) => ({
        lane: String(target),
        slot: '',
        level,
        layer,
      }),
    ),
    width: null,
    height: null,
    reads: [],
    reads_unknown,
    shared: false,
    draw_count: count(0),
    unknown_draws: 0,
    clears: count(CLEAR),
    dispatches: count(DISPATCH),
    vertices: null,
    draws,
    gpu_ms: timed(nanosecondsToMs(history?.gpu_ns)),
    cpu_ms: timed(nanosecondsToMs(history?.cpu_ns)),
    gpu_offset_ms: null,
    cpu_offset_ms: { now: offset, smoothed: offset },
    stale: false,
    untimed: null,
  };
}

/** Its times are the typical ones of the frames just before: a captured frame's own are far slower. */
export function freezeFrame(model: CaptureModel): Frame {
  const names = new Map([['', 0]]);
  const name = (text: string) => names.get(text) ?? names.set(text, names.size).size - 1;
  const passes = model.frame.passes.map((_, index) => passOf(model, index, name));
  return {
    number: model.capture.frame_number,
    previous: null,
    next: null,
    captured: true,
    interrupted: false,
    begin_at_ms: 0,
    frame_ms: timed(null),
    cpu_ms: timed(null),
    gpu_ms: timed(sumKnown(passes.map(({ gpu_ms }) => gpu_ms.typical))),
    present_ms: 0,
    totals: {
      passes: null,
      draws: null,
      unknown_draws: null,
      vertices: null,
      primitives: null,
      clears: null,
    },
    missing: null,
    timer: { method: 'elapsed', reason: null, passes_left: 0, discarded: 0, held: 0 },
    lanes: lanesOf(model),
    passes,
    edges: model.reading.passes.flatMap(({ reads }, to) =>
      reads.map(({ target, writer, earlier_frame }) => ({
        lane: String(target),
        from: writer,
        to,
        earlier_frame,
      })),
    ),
    names: [...names.keys()],
    read_sets: [],
    spans: [],
    events: [],
  };
}

/** An axis on which no pass has a time cannot be shown. */
export function hasAxis(frame: Frame, axis: Axis): boolean {
  return axis === 'order' || frame.passes.some((pass) => pass[`${axis}_ms`].typical);
}

/** The axis that was asked for, or else pipeline order, which every capture has. */
export function axisOnView(frame: Frame, wanted: Axis): Axis {
  return hasAxis(frame, wanted) ? wanted : 'order';
}

/** Along time, draws share their pass by size, as in the scope. In pipeline order they share it evenly. */
export function layOutCapture(model: CaptureModel, frame: Frame, axis: Axis): Layout {
  const passes = frame.passes.map((pass) =>
    axis === 'order' && pass.draws ? { ...pass, draws: evenlySpaced(pass.draws) } : pass,
  );
  const layout = layOut(
    { ...frame, passes },
    { axis, smoothed: true, folded: new Set(), evenShare: EVEN_SHARE },
  );
  if (axis === 'order')
    for (const block of layout.blocks) block.unread = model.reading.passes[block.first]?.unread;
  return layout;
}

/** The output of a pass that a lane shows, or -1. */
export const outputOnLane = (model: CaptureModel, pass: number, lane: string): number =>
  model.frame.passes[pass]?.outputs.findIndex(({ target }) => String(target) === lane) ?? -1;

export interface LanePicture {
  picture: Ref;
  /** The draw that left the lane so or, if `unwritten`, the first that will write it. */
  draw: number;
  output: number;
  /** Nothing has written it yet in this frame, so this is what the frame began with. */
  unwritten: boolean;
}

/** What a lane held just after a draw. */
export function laneAt(model: CaptureModel, lane: string, draw: number): LanePicture | null {
  const now = model.passOf(draw);
  const writes = (pass: number) =>
    model.frame.passes[pass]!.draw_count ? outputOnLane(model, pass, lane) : -1;
  for (let pass = now; pass >= 0; pass--) {
    const [output, last] = [writes(pass), Math.min(draw, model.lastDraw(pass))];
    if (output >= 0)
      return { picture: model.pictureAfter(last, output).picture, draw: last, output, unwritten: false };
  }
  for (let pass = now + 1; pass < model.frame.passes.length; pass++) {
    const [output, first] = [writes(pass), model.firstDraw(pass)];
    if (output >= 0)
      return { picture: model.pictureBefore(first, output).picture, draw: first, output, unwritten: true };
  }
  return null;
}
