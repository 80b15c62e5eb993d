// One pass, part of the way through.
import type { Texel } from '../../client/picture-address';
import type { Texels } from '../../client/picture-texels';
import { Refusal } from '../backend';
import type { Area, Counting, Counts, PassRun, Probed, ShadedVertices, Start } from '../backend';
import type { Tests, Timing, WantedVertices } from '../backend';
import type { Edits } from '../edits';
import type { Bench } from './bench';
import { count } from './count';
import { Outputs } from './outputs';
import { readPlane } from './planes';
import { Prober } from './probe';
import { requireDraw } from './program';
import { StepState } from './step-state';
import { Encoding, loadStep, type Encode } from './steps';
import { RunStorage } from './storage';
import { time } from './timing';
import { shadeVertices } from './vertices';

/** Steps that are fetched at once, and submitted together. */
const BATCH = 64;

export class Run implements PassRun {
  next: number;
  readonly edits: Edits;
  readonly storage: RunStorage;
  private readonly prober: Prober;
  /** Loads the pictures that the pass's clear replaces. Mostly nobody asks for them. */
  private loadReplaced?: () => Promise<void>;

  private constructor(
    readonly bench: Bench,
    readonly outputs: Outputs,
    from: Start,
  ) {
    this.next = from.step;
    this.edits = from.edits;
    this.storage = new RunStorage(bench.gpu);
    this.prober = new Prober(this);
  }

  static start(bench: Bench, from: Start): Promise<Run> {
    return bench.store.using(async () => {
      const run = new Run(bench, await Outputs.make(bench, from.pass), from);
      const { outputs } = run;
      const atStart = from.step === bench.recipe.model.firstDraw(from.pass);
      const replaced = (output: number): boolean => atStart && outputs.isReplaced(output);
      run.loadReplaced = () => outputs.load(from.pictures, replaced, atStart);
      await outputs
        .load(from.pictures, (output) => !replaced(output), atStart)
        .catch((error: unknown) => {
          run.close();
          throw error;
        });
      return run;
    });
  }

  async advance(step: number, signal?: AbortSignal): Promise<void> {
    while (this.next <= step) {
      signal?.throwIfAborted();
      await this.bench.store.using(() => this.runBatch(Math.min(step + 1 - this.next, BATCH)));
    }
  }

  async read(output: number, area?: Area): Promise<Texels | null> {
    const plane = this.outputs.planes[output];
    if (!plane) return null;
    await this.loadReplaced?.();
    this.loadReplaced = undefined;
    return readPlane(this.bench.gpu, plane, area);
  }

  count(steps: readonly number[], counting: Counting): Promise<Counts> {
    return count(this, steps, counting);
  }

  probe(texel: Texel, tests: Tests): Promise<Probed> {
    return this.onDraw(this.next, (state) => this.prober.probe(state, texel, tests));
  }

  vertices(step: number, wanted: WantedVertices): Promise<ShadedVertices> {
    return this.onDraw(step, (state) => shadeVertices(this, state, wanted));
  }

  time(timings: readonly Timing[]): Promise<(number | null)[]> {
    return this.onDraw(this.next, (state) => time(this, state, timings));
  }

  close(): void {
    this.outputs.destroy();
    this.storage.close();
    this.prober.close();
  }

  private onDraw<Result>(step: number, work: (state: StepState) => Promise<Result>): Promise<Result> {
    const state = new StepState(this.bench.recipe.model, step);
    return this.bench.store.using(() => (requireDraw(state), work(state)));
  }

  private async runBatch(length: number): Promise<void> {
    const { bench, outputs, edits, next } = this;
    const outcomes = await Promise.allSettled(
      Array.from({ length }, (_, at) =>
        loadStep(bench, outputs, new StepState(bench.recipe.model, next + at), edits),
      ),
    );
    const ready: Encode[] = [];
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected') break;
      ready.push(outcome.value);
    }
    try {
      if (ready.length) await this.submit(ready);
    } catch (error) {
      if (!(error instanceof Refusal) || ready.length === 1) throw error;
      // None of them ran, and the browser does not say which was at fault.
      for (const step of ready) await this.submit([step]);
    }
    const refused = outcomes[ready.length];
    if (refused?.status === 'rejected') throw refused.reason;
  }

  private async submit(steps: Encode[]): Promise<void> {
    const { storage } = this;
    await storage.attempt(() =>
      this.bench.gpu.submit('this step', (encoder, borrow) => {
        const encoding = new Encoding(encoder, { storage, borrow }, this.outputs);
        for (const encode of steps) encode(encoding);
        encoding.end();
      }),
    );
    this.next += steps.length;
    this.loadReplaced = undefined;
  }
}
