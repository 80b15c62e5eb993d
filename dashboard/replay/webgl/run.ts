// One pass, part of the way through.
import type { Output, Ref } from '../../client/capture-types';
import type { Texel } from '../../client/picture-address';
import type { Texels } from '../../client/picture-texels';
import { Refusal } from '../backend';
import type { Area, Counting, Counts, PassRun, Probed, ShadedVertices, Start } from '../backend';
import type { Tests, Timing, WantedVertices } from '../backend';
import { editsStep } from '../editing';
import { NO_EDITS, type Edits } from '../edits';
import type { Bench } from './bench';
import { clear } from './clear';
import { Counter } from './count';
import { loadDraw, setUp } from './draw';
import { Outputs } from './outputs';
import { probe } from './probe';
import type { Surface } from './surface';
import { time } from './timing';
import { loadTransfer } from './transfer';
import { shadeVertices } from './vertices';

/** Steps whose data is fetched at once. */
const BATCH = 64;

/** The steps that WebGL is known to accept. Asking it after each one waits for the GPU process. */
const accepted = new WeakMap<Bench, WeakMap<Edits, Set<number>>>();

/**
 * A multisampled target is kept resolved. Where a pass goes on with what an earlier one left in it, that pass is
 * replayed for the single samples. If it cannot be, the picture stands for them all.
 */
async function earlierRun(bench: Bench, pass: number): Promise<Run | undefined> {
  const { model } = bench.recipe;
  const kept = model.frame.passes[pass]!.outputs.find(
    ({ target, cleared_to }) => !cleared_to && (model.target(target)?.samples ?? 1) > 1,
  );
  const writer = kept ? model.lastWriter(kept.target, pass - 1) : null;
  if (writer === null) return undefined;
  const pictures = model.frame.passes[writer]!.outputs.map(({ before }) =>
    model.hasPicture(before) ? before : 0,
  );
  let run: Run | undefined;
  try {
    run = await Run.start(bench, { pass: writer, step: model.firstDraw(writer), pictures, edits: NO_EDITS });
    await run.advance(model.lastDraw(writer));
    return run;
  } catch (error) {
    run?.close();
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export class Run implements PassRun {
  next: number;
  private readonly edits: Edits;
  private readonly counter: Counter;
  private readonly accepted: Set<number>;
  /** How many edited steps it has checked. */
  private editedChecks = 0;

  private constructor(
    private readonly bench: Bench,
    private readonly outputs: Outputs,
    from: Start,
  ) {
    [this.next, this.edits] = [from.step, from.edits];
    this.counter = new Counter(bench, outputs, from.edits);
    const byEdits = accepted.get(bench) ?? accepted.set(bench, new WeakMap()).get(bench)!;
    this.accepted = byEdits.get(from.edits) ?? byEdits.set(from.edits, new Set()).get(from.edits)!;
  }

  static async start(bench: Bench, from: Start): Promise<Run> {
    const { recipe, gpu } = bench;
    const pictures = await Promise.all(from.pictures.map((picture) => picture && recipe.picture(picture)));
    const earlier =
      from.step === recipe.model.firstDraw(from.pass) ? await earlierRun(bench, from.pass) : undefined;
    const inherited = new Set<Surface | undefined>();
    let outputs: Outputs | undefined;
    try {
      outputs = new Outputs(bench, from.pass, (output, index) => {
        const surface = earlier?.handOver(output, from.pictures[index] ?? 0);
        inherited.add(surface);
        return surface;
      });
      for (const [index, texels] of pictures.entries()) {
        const plane = outputs.planes[index];
        if (texels && plane && !inherited.has(plane.surface)) outputs.load(index, texels);
      }
      gpu.check('what its targets held before');
      return new Run(bench, outputs, from);
    } catch (error) {
      outputs?.destroy();
      throw error;
    } finally {
      earlier?.close();
    }
  }

  async advance(step: number, signal?: AbortSignal): Promise<void> {
    while (this.next <= step) {
      signal?.throwIfAborted();
      await this.bench.store.using(() => this.runBatch(Math.min(step + 1 - this.next, BATCH)));
    }
  }

  async read(output: number, area?: Area): Promise<Texels | null> {
    return this.outputs.read(output, area);
  }

  count(steps: readonly number[], counting: Counting): Promise<Counts> {
    return this.counter.count(steps, counting);
  }

  probe(texel: Texel, tests: Tests): Promise<Probed> {
    return this.bench.store.using(() => probe(this.bench, this.outputs, this.next, this.edits, texel, tests));
  }

  vertices(step: number, wanted: WantedVertices): Promise<ShadedVertices> {
    return this.bench.store.using(() => shadeVertices(this.bench, this.outputs, step, this.edits, wanted));
  }

  time(timings: readonly Timing[]): Promise<(number | null)[]> {
    return this.bench.store.using(() => time(this.bench, this.outputs, this.next, this.edits, timings));
  }

  close(): void {
    this.counter.close();
    this.outputs.destroy();
  }

  /** The multisampled surface of a later pass's output, if the capture says that nothing changed it in between. */
  private handOver({ target, aspect }: Output, before: Ref): Surface | undefined {
    const { model } = this.bench.recipe;
    const plane = this.outputs.planes.find(
      (each) => each?.output.target === target && each.output.aspect === aspect,
    );
    if (!plane || plane.surface.texture) return undefined;
    const [left, found] = [plane.output.after, before].map(
      (picture) => model.item('pictures', picture)?.blob,
    );
    return left && left === found ? this.outputs.take(plane.surface) : undefined;
  }

  private async load(step: number): Promise<() => void> {
    const { bench, outputs, edits } = this;
    switch (bench.recipe.model.frame.draws[step]!.kind) {
      case 'Draw': {
        const draw = await loadDraw(bench, step, edits);
        return () => (setUp(bench, outputs, draw, step, edits), draw.issue());
      }
      case 'Clear':
        return () => clear(bench, outputs, step);
      case 'Transfer':
        return loadTransfer(bench, outputs, step);
      case 'Mipmaps':
        // Its output is the first level, which it only reads. Later draws sample the captured levels, or after
        // an edit ones that are generated as the texture is loaded.
        return () => {};
      case 'Dispatch':
        throw new Refusal('It runs a compute shader, which WebGL lacks.');
    }
  }

  private async runBatch(length: number): Promise<void> {
    const { gpu } = this.bench;
    const first = this.next;
    const loaded = await Promise.allSettled(Array.from({ length }, (_, at) => this.load(first + at)));
    try {
      for (const outcome of loaded) {
        if (outcome.status === 'rejected') throw outcome.reason;
        outcome.value();
        if (!this.accepted.has(this.next)) {
          if (this.waitsBeforeCheck()) await gpu.finished();
          gpu.check('this step');
        }
        this.accepted.add(this.next++);
      }
    } finally {
      if (this.edits !== NO_EDITS) await gpu.finished();
    }
  }

  /** At the 1st, 2nd, 4th, 8th… edited step: a slow edit shows early, and 1,000 waits would take seconds. */
  private waitsBeforeCheck(): boolean {
    if (!editsStep(this.bench.recipe.model, this.edits, this.next)) return false;
    return Number.isInteger(Math.log2(++this.editedChecks));
  }
}
