// A capture on a device of its own. Work takes turns on it, can be cancelled, and ends when the device is lost.
import type { CaptureModel } from '../client/capture-model';
import { SharedCache } from '../client/picture-cache';
import type { Texels } from '../client/picture-texels';
import { Refusal, type Backend, type CompileError, type Recipe, type Timer } from './backend';
import { Carrier } from './carry';
import { Cursor, type Detour } from './cursor';
import { openDevice, type DeviceOptions } from './device';
import { editsKey, NO_EDITS, type Edits } from './edits';

const MOST_PICTURE_BYTES = 192 * 2 ** 20;

/** What every tool takes. */
export interface Asking {
  edits?: Edits;
  signal?: AbortSignal;
}

export interface Replayed {
  texels: Texels;
  detour: Detour | null;
}

/** The session is over, and all that is asked of it is refused with this. */
export class Ended extends Refusal {}

export class Session {
  readonly model: CaptureModel;
  readonly gpu: string;
  readonly timer: Timer;
  /** Resolves with a sentence if the device is lost, but not if the session is closed. */
  readonly lost: Promise<string>;
  private readonly cursor: Cursor;
  private readonly life = new AbortController();
  private readonly pictures = new SharedCache<Replayed>(
    MOST_PICTURE_BYTES,
    ({ texels }) => texels.bytes.byteLength,
  );
  private queue: Promise<unknown> = Promise.resolve();

  /** Rejects with a `Refusal` if the API has no backend, or the device fails its check. */
  static async open(recipe: Recipe, options: DeviceOptions = {}): Promise<Session> {
    const carrier = new Carrier(recipe);
    return new Session(recipe, await openDevice(carrier.recipe, options), carrier);
  }

  private constructor(
    readonly recipe: Recipe,
    private readonly backend: Backend,
    carrier: Carrier,
  ) {
    [this.model, this.gpu, this.timer] = [recipe.model, backend.gpu, backend.timer];
    carrier.onAnotherDriver = backend.gpu !== this.model.capture.gpu;
    this.cursor = new Cursor(backend, this.model, carrier);
    this.lost = new Promise((resolve) => void backend.lost.then((why) => this.end(why) && resolve(why)));
  }

  /** Runs `work` once all that was asked before it has finished. It must not wait for another turn itself. */
  turn<Result>(
    work: (cursor: Cursor, signal: AbortSignal) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const life = this.life.signal;
    const stop = signal ? AbortSignal.any([signal, life]) : life;
    const done = this.queue.then(() => {
      stop.throwIfAborted();
      // A lost device may never answer. A cancelled call is waited for, since the backend takes one at a time.
      return unless(life, work(this.cursor, stop));
    });
    this.queue = done.catch((error: unknown) => {
      // After a failure that the backend did not foresee, the run's outputs are unknown.
      if (!(error instanceof Refusal) && error !== stop.reason && !life.aborted) this.cursor.drop();
    });
    return unless(stop, done);
  }

  /** An output at full size, as the step left it. */
  picture(step: number, output: number, asking: Asking = {}): Promise<Replayed> {
    return this.read('after', step, output, asking);
  }

  /** The same as the step found it. */
  async pictureBefore(step: number, output: number, asking: Asking = {}): Promise<Replayed> {
    const follows = step > this.model.firstDraw(this.model.passOf(step));
    const known = follows && this.pictures.peek(pictureKey('after', step - 1, output, asking));
    return known || this.read('before', step, output, asking);
  }

  /** Empty if the step's program can be drawn with. */
  compile(step: number, { edits = NO_EDITS, signal }: Asking): Promise<CompileError[]> {
    return this.turn(() => this.backend.compile(step, edits), signal);
  }

  close(): void {
    this.end('Replay was stopped.');
  }

  private read(when: 'before' | 'after', step: number, output: number, asking: Asking): Promise<Replayed> {
    const work = async (cursor: Cursor, signal: AbortSignal) => {
      const texels = await (await cursor[when](step, asking.edits ?? NO_EDITS, signal)).read(output);
      if (!texels) throw new Refusal('Replay has no texels of this output to show.');
      return { texels, detour: cursor.detour };
    };
    const key = pictureKey(when, step, output, asking);
    return this.pictures.get(key, (signal) => this.turn(work, signal), asking.signal);
  }

  /** False if it had ended already. */
  private end(why: string): boolean {
    if (this.life.signal.aborted) return false;
    this.life.abort(new Ended(why));
    this.backend.close();
    return true;
  }
}

const pictureKey = (when: string, step: number, output: number, { edits = NO_EDITS }: Asking) =>
  [when, step, output, editsKey(edits)].join();

/** Settles as `promise` does, or rejects as soon as `signal` is aborted. */
function unless<Result>(signal: AbortSignal, promise: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
