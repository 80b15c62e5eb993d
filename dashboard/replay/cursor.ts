// Holds the one open run of a pass, and moves it. Forward it goes on from where it is, and back it starts the pass
// again. Past a step that is refused, it starts from the next step whose outputs the capture has at full size.
import type { CaptureModel } from '../client/capture-model';
import { placeIn } from '../client/capture-steps';
import type { Output, Ref } from '../client/capture-types';
import { Refusal, type Backend, type PassRun } from './backend';
import type { Carried, Carrier, Finish } from './carry';
import type { Edits } from './edits';

/** How a run got past what it could not replay. */
export interface Detour {
  /** The step that was refused; null if it was the pass's start. */
  refused: number | null;
  reason: string;
  /** The run began with the captured pictures of this step. */
  from: number;
}

class NotCarried extends Refusal {}

interface Open {
  run: PassRun;
  pass: number;
  edits: Edits;
  detour: Detour | null;
}

export class Cursor {
  private open: Open | null = null;
  private readonly wholeSteps = new Map<number, number[]>();

  constructor(
    private readonly backend: Backend,
    private readonly model: CaptureModel,
    private readonly carrier: Carrier,
  ) {}

  /** Of the run that was last given out. */
  get detour(): Detour | null {
    return this.open?.detour ?? null;
  }

  /** A run whose next step is `step`. */
  async before(step: number, edits: Edits, signal: AbortSignal): Promise<PassRun> {
    const pass = this.model.passOf(step);
    if (!this.holds(pass, edits) || this.open!.run.next > step) {
      const carried = await this.carry(pass, edits, signal);
      try {
        await this.begin(pass, edits, carried);
      } catch (error) {
        await this.goAround(error, pass, null, step, edits);
      }
    }
    while (this.open!.run.next < step) {
      const { run } = this.open!;
      try {
        await run.advance(step - 1, signal);
      } catch (error) {
        signal.throwIfAborted();
        await this.goAround(error, pass, run.next, step, edits);
      }
    }
    return this.open!.run;
  }

  /** A run whose last step was `step`. */
  async after(step: number, edits: Edits, signal: AbortSignal): Promise<PassRun> {
    const { open } = this;
    const there = this.holds(this.model.passOf(step), edits) && open!.run.next === step + 1;
    if (there && open!.detour?.from !== step) return open!.run;
    const run = await this.before(step, edits, signal);
    await run.advance(step, signal);
    return run;
  }

  /** A run of the pass at any step, for what does not depend on its outputs' texels. */
  async within(pass: number, edits: Edits, signal = new AbortController().signal): Promise<PassRun> {
    if (!this.holds(pass, edits)) await this.begin(pass, edits, await this.carry(pass, edits, signal));
    return this.open!.run;
  }

  /** Closes the run, as must be done once `time` has spoiled it. */
  drop(): void {
    this.open?.run.close();
    this.open = null;
  }

  private holds(pass: number, edits: Edits): boolean {
    return this.open?.pass === pass && this.open.edits === edits;
  }

  /** Leaves no run open, and the pass's steps reading what the edits made of earlier passes. */
  private async carry(pass: number, edits: Edits, signal: AbortSignal): Promise<Carried> {
    const { model, carrier } = this;
    const finish: Finish = async (written, side) => {
      try {
        return await (await this.after(model.lastDraw(written.pass), side, signal)).read(written.output);
      } catch (error) {
        if (!(error instanceof Refusal) || error instanceof NotCarried) throw error;
        const through = model.passName(written.pass);
        throw new NotCarried(
          `Your edits reach it through ${through}, which cannot be replayed. ${error.message}`,
        );
      }
    };
    const carried = await carrier.into(pass, edits, finish);
    this.drop();
    carrier.show(pass, carried);
    return carried;
  }

  private async begin(pass: number, edits: Edits, carried: Carried): Promise<void> {
    const { model } = this;
    const pictures = model.frame.passes[pass]!.outputs.map(({ before, cleared_to, target }, output) => {
      if (carried.before[output]) return carried.before[output];
      if (model.hasPicture(before)) return before;
      if (!before || cleared_to) return 0;
      throw new Refusal(`The capture did not keep what ${model.targetName(target)} held before this pass.`);
    });
    await this.start(pass, model.firstDraw(pass), pictures, edits, null);
  }

  private async start(pass: number, step: number, pictures: Ref[], edits: Edits, detour: Detour | null) {
    this.drop();
    this.open = { run: await this.backend.start({ pass, step, pictures, edits }), pass, edits, detour };
  }

  private async goAround(error: unknown, pass: number, refused: number | null, goal: number, edits: Edits) {
    if (!(error instanceof Refusal)) throw error;
    const { model } = this;
    const steps = this.picturedWhole(pass);
    const from = steps[placeIn(steps, refused ?? 0)] ?? Infinity;
    if (from < goal) {
      const { outputs } = model.frame.passes[pass]!;
      const pictures = outputs.map((_, output) => model.frame.draws[from]!.pictures[output] ?? 0);
      return this.start(pass, from + 1, pictures, edits, { refused, reason: error.message, from });
    }
    if (refused === null) throw error;
    throw new Refusal(
      `It follows ${model.drawName(refused)}, which cannot be replayed, and the capture has no full-size picture to go on from. ${error.message}`,
    );
  }

  /** The steps after which the capture has every output at full size. */
  private picturedWhole(pass: number): number[] {
    const { model } = this;
    let steps = this.wholeSteps.get(pass);
    if (steps) return steps;
    this.wholeSteps.set(pass, (steps = []));
    const { outputs } = model.frame.passes[pass]!;
    for (let step = model.firstDraw(pass); step <= model.lastDraw(pass); step++) {
      const { pictures } = model.frame.draws[step]!;
      const whole = ({ target }: Output, output: number) =>
        model.target(target)?.kind === 'Buffer' ||
        (model.hasPicture(pictures[output] ?? 0) && !model.item('pictures', pictures[output]!)!.reduced);
      if (outputs.every(whole)) steps.push(step);
    }
    return steps;
  }
}
