// The exact history of a texel, through every pass of the frame that writes its target.
//
// The draws that cover the texel are found by counting halves of the pass there, so that the many that miss it cost
// little. The pass is then replayed from each of them to the next. Each is first tried with all its tests, and then
// with one fewer each time, from the last in the pipeline: the test that was just turned off when a fragment first
// gets through is the one that it failed.
import type { CaptureModel } from '../client/capture-model';
import type { Texel } from '../client/picture-address';
import { contains, type Size } from '../client/picture-texels';
import { Refusal, type Area, type PassRun, type Tests } from './backend';
import type { Cursor } from './cursor';
import { NO_EDITS, type Edits } from './edits';
import { Ended, type Asking, type Session } from './session';
import { drawsOf, outputSize } from './steps';

const LAST_TEST_FIRST = ['depth', 'stencil', 'discard', 'scissor', 'culling'] as const;
const ALL_TESTS: Tests = { depth: true, stencil: true, discard: true, scissor: true, culling: true };

/** Each is by the pass's outputs. Only the one asked about, and depth and stencil, are read. */
type Values = (number[] | null)[];

export interface Touch {
  step: number;
  /** A test's name is the one that stopped it. `other` is any step but a draw. */
  outcome: 'passed' | keyof Tests | 'other';
  /** The draw's fragments at the texel's centre, before any test. */
  fragments: number;
  before: Values;
  /** Of its last fragment to get as far as any did. */
  shader: Values;
  after: Values;
}

export interface PassTouches {
  pass: number;
  output: number;
  touches: Touch[];
  /** Steps that may have touched it, but could not be replayed. */
  refused: { step: number; reason: string }[];
}

/** Each pass that writes this level and layer of the target, with which of its outputs that is. */
export function writersOf(
  model: CaptureModel,
  pass: number,
  output: number,
): [pass: number, output: number][] {
  const { target, aspect, level, layer } = model.frame.passes[pass]!.outputs[output]!;
  return model.frame.passes.flatMap(({ outputs, draw_count }, writer): [number, number][] => {
    const index = outputs.findIndex(
      (one) => one.target === target && one.aspect === aspect && one.level === level && one.layer === layer,
    );
    return index < 0 || draw_count === 0 ? [] : [[writer, index]];
  });
}

async function fragmentsIn(run: PassRun, draws: number[], area: Area): Promise<number> {
  const { values } = await run.count(draws, { each: 'fragment', culling: false, scissor: false, area });
  return values.reduce((sum, count) => sum + count, 0);
}

/** Those of the draws that cover the area, or that cannot be counted. */
async function covering(run: PassRun, draws: number[], area: Area, signal: AbortSignal): Promise<number[]> {
  signal.throwIfAborted();
  if (draws.length === 0 || (await fragmentsIn(run, draws, area).catch(unlessRefused)) === 0) return [];
  if (draws.length === 1) return draws;
  const half = draws.length >> 1;
  const earlier = await covering(run, draws.slice(0, half), area, signal);
  return earlier.concat(await covering(run, draws.slice(half), area, signal));
}

function unlessRefused(error: unknown): null {
  if (error instanceof Refusal) return null;
  throw error;
}

/** Null if no fragment gets there even with no tests. */
async function judge(run: PassRun, texel: Texel): Promise<Pick<Touch, 'outcome' | 'shader'> | null> {
  let tests = ALL_TESTS;
  for (const outcome of ['passed', ...LAST_TEST_FIRST] as const) {
    if (outcome !== 'passed') tests = { ...tests, [outcome]: false };
    const { passed, values } = await run.probe(texel, tests);
    if (passed) return { outcome, shader: values };
  }
  return null;
}

interface Tracing {
  model: CaptureModel;
  cursor: Cursor;
  texel: Texel;
  edits: Edits;
  signal: AbortSignal;
}

async function touchOf(tracing: Tracing, step: number, output: number): Promise<Touch | null> {
  const { model, cursor, texel, edits, signal } = tracing;
  const area = { ...texel, width: 1, height: 1 };
  const run = await cursor.before(step, edits, signal);
  const read = async () => {
    const values: Values = [];
    for (const [index, { aspect }] of model.frame.passes[model.passOf(step)]!.outputs.entries()) {
      const wanted = index === output || aspect !== 'Color';
      const texels = wanted ? await run.read(index, area).catch(unlessRefused) : null;
      values.push(texels?.values({ x: 0, y: 0 }) ?? null);
    }
    return values;
  };
  const { kind } = model.frame.draws[step]!;
  const before = await read();
  const fragments = kind === 'Draw' ? await fragmentsIn(run, [step], area) : 0;
  const verdict = kind === 'Draw' ? await judge(run, texel) : null;
  await run.advance(step, signal);
  const after = await read();
  const touch = { step, fragments, before, after };
  const changed = String(before[output]) !== String(after[output]);
  if (kind !== 'Draw') return { ...touch, outcome: 'other', shader: [] };
  // In a multisampled target, a draw can change some samples and be stopped at, or miss, the centre.
  if (changed && !verdict) return { ...touch, outcome: 'passed', shader: [] };
  return verdict && { ...touch, ...verdict };
}

/** The pass's steps that may have touched the texel: all but the draws that miss it. */
async function suspects(tracing: Tracing, pass: number, size: Size): Promise<number[]> {
  const { model, cursor, texel, edits, signal } = tracing;
  const { outputs, draw_count } = model.frame.passes[pass]!;
  const reach = Number(outputs.some(({ target }) => (model.target(target)?.samples ?? 1) > 1));
  const [x, y] = [Math.max(0, texel.x - reach), Math.max(0, texel.y - reach)];
  const width = Math.min(size.width - 1, texel.x + reach) - x + 1;
  const height = Math.min(size.height - 1, texel.y + reach) - y + 1;
  const run = await cursor.within(pass, edits, signal).catch(unlessRefused);
  const draws = drawsOf(model, pass);
  const found = new Set(run ? await covering(run, draws, { x, y, width, height }, signal) : draws);
  return Array.from({ length: draw_count }, (_, at) => model.firstDraw(pass) + at).filter(
    (step) => model.frame.draws[step]!.kind !== 'Draw' || found.has(step),
  );
}

export async function history(
  session: Session,
  pass: number,
  output: number,
  texel: Texel,
  { edits = NO_EDITS, signal }: Asking = {},
): Promise<PassTouches[]> {
  const { model } = session;
  // Each step is a turn of its own, so that the picture never waits for a long history.
  const inTurn = <Result>(work: (tracing: Tracing) => Promise<Result>) =>
    session.turn((cursor, signal) => work({ model, cursor, texel, edits, signal }), signal);
  const passes: PassTouches[] = [];
  for (const [writer, written] of writersOf(model, pass, output)) {
    const traced: PassTouches = { pass: writer, output: written, touches: [], refused: [] };
    passes.push(traced);
    const size = outputSize(model, writer, written);
    if (!contains(size, texel)) continue;
    for (const step of await inTurn((tracing) => suspects(tracing, writer, size))) {
      try {
        const touch = await inTurn((tracing) => touchOf(tracing, step, written));
        if (touch) traced.touches.push(touch);
      } catch (error) {
        if (!(error instanceof Refusal) || error instanceof Ended) throw error;
        traced.refused.push({ step, reason: error.message });
      }
    }
  }
  return passes;
}
