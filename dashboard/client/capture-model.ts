// An opened capture, with the look-ups that its views share. Passes and draws go by their index, from 0.
import type {
  Capture,
  CaptureDocument,
  CaptureFrame,
  CaptureReading,
  CaptureTarget,
  Finding,
  Ref,
} from './capture-types';
import { placeIn } from './capture-steps';

type ListName = Exclude<keyof CaptureFrame, 'targets' | 'passes' | 'draws' | 'calls_after' | 'device'>;

/** An output at some moment of the frame. */
export interface Shown {
  /** 0 if nothing of it was kept. */
  picture: Ref;
  /** The draw that it was taken after, or null for the pass's picture from before its first. */
  draw: number | null;
  /** False when the picture of the moment was not kept, and an earlier one stands in. */
  exact: boolean;
}

export class CaptureModel {
  readonly id: string;
  readonly capture: Capture;
  readonly frame: CaptureFrame;
  readonly reading: CaptureReading;
  private readonly passOfDraw: Uint32Array;
  private readonly pictured = new Map<string, number[]>();
  private readonly targetIndices: Map<number, number>;

  /** `id` is the archive's name for it, which the routes take. */
  constructor({ capture, reading }: CaptureDocument, id = capture.id) {
    [this.id, this.capture, this.frame, this.reading] = [id, capture, capture.frame, reading];
    this.passOfDraw = new Uint32Array(this.frame.draws.length);
    this.frame.passes.forEach((_, pass) =>
      this.passOfDraw.fill(pass, this.firstDraw(pass), this.lastDraw(pass) + 1),
    );
    this.targetIndices = new Map(this.frame.targets.map(({ id }, index) => [id, index]));
  }

  /** Undefined for 0, which is none. */
  item<List extends ListName>(list: List, ref: Ref): CaptureFrame[List][number] | undefined {
    return ref > 0 ? this.frame[list][ref - 1] : undefined;
  }

  /** Whether a blob's bytes can be fetched. */
  hasBlob(blob: Ref): boolean {
    return !!this.item('blobs', blob)?.hash;
  }

  hasPicture(picture: Ref): boolean {
    return this.hasBlob(this.item('pictures', picture)?.blob ?? 0);
  }

  target(id: number): CaptureTarget | undefined {
    return this.frame.targets[this.targetIndices.get(id) ?? -1];
  }

  targetName(id: number): string {
    return this.reading.target_names[this.targetIndices.get(id) ?? -1] ?? `Target ${id}`;
  }

  passOf(draw: number): number {
    return this.passOfDraw[draw] ?? 0;
  }

  firstDraw(pass: number): number {
    return this.reading.passes[pass]?.first_draw ?? 0;
  }

  /** One before `firstDraw` if the pass has none. */
  lastDraw(pass: number): number {
    return this.firstDraw(pass) + (this.frame.passes[pass]?.draw_count ?? 0) - 1;
  }

  passName(pass: number): string {
    return this.reading.passes[pass]?.name ?? '';
  }

  drawName(draw: number): string {
    return this.reading.draw_names[draw] ?? '';
  }

  /** Null if its vertices were not checked. */
  findings(draw: number): Finding[] | null {
    return this.reading.findings[this.reading.draw_findings[draw] ?? -1] ?? null;
  }

  /** An output of the draw's pass as the draw left it. A pass's last draw has the pass's full-size picture. */
  pictureAfter(draw: number, output: number): Shown {
    return this.latestPicture(this.passOf(draw), draw, output);
  }

  /** The same output as the draw found it. */
  pictureBefore(draw: number, output: number): Shown {
    return this.latestPicture(this.passOf(draw), draw - 1, output);
  }

  /** The last pass up to and including `pass` that has the target as an output. */
  lastWriter(target: number, pass: number): number | null {
    for (let at = pass; at >= 0; at--) {
      if (this.frame.passes[at]?.outputs.some((output) => output.target === target)) return at;
    }
    return null;
  }

  /** Whether the draw's own picture was kept. Null if its pass has none to keep, as when it writes only buffers. */
  isPictured(draw: number): boolean | null {
    const pass = this.passOf(draw);
    const { pictures = [] } = this.frame.draws[draw] ?? {};
    if (pictures.some((picture) => this.hasPicture(picture))) return true;
    if (!this.frame.passes[pass]?.outputs.some(({ after }) => this.hasPicture(after))) return null;
    return draw === this.lastDraw(pass);
  }

  /** In a large pass few draws are pictured, and a scan back for the last of them would slow every step. */
  private picturedDraws(pass: number, output: number): number[] {
    const key = `${pass} ${output}`;
    let draws = this.pictured.get(key);
    if (!draws) {
      this.pictured.set(key, (draws = []));
      for (let draw = this.firstDraw(pass); draw <= this.lastDraw(pass); draw++) {
        if (this.hasPicture(this.frame.draws[draw]?.pictures[output] ?? 0)) draws.push(draw);
      }
    }
    return draws;
  }

  private latestPicture(pass: number, draw: number, output: number): Shown {
    const { before = 0, after = 0 } = this.frame.passes[pass]?.outputs[output] ?? {};
    const first = this.firstDraw(pass);
    if (draw === this.lastDraw(pass) && this.hasPicture(after)) return { picture: after, draw, exact: true };
    const pictured = this.picturedDraws(pass, output);
    const at = pictured[placeIn(pictured, draw + 1) - 1];
    if (at !== undefined)
      return { picture: this.frame.draws[at]!.pictures[output]!, draw: at, exact: at === draw };
    const kept = this.hasPicture(before);
    return { picture: kept ? before : 0, draw: null, exact: kept && draw < first };
  }
}
