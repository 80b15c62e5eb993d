// The draws of one pass or bundle, as rows of numbers: the draw path does no more than append here.
import { DrawKind, Mode, type NameId, type TargetId } from './facts';

/** A row's words. */
export const enum Row {
  /** `DrawKind | Mode << 8 | DrawFlags << 16`. */
  Shape,
  Label,
  Program,
  /** Vertices or indices of one instance; a dispatch's work groups. 0 if the size is unknown. */
  Vertices,
  /** 1 unless it is instanced. */
  Instances,
  /** A place in `readSets`. */
  Reads,
  Size,
}

export type DrawListener = (
  shape: number,
  label: NameId,
  program: NameId,
  vertices: number,
  instances: number,
) => void;

export class DrawList {
  words = new Uint32Array(16 * Row.Size);
  /** In words. */
  length = 0;
  readSets: (readonly TargetId[])[] = [[]];
  /** For strips in multi-draws: the primitives that counting each as one long strip adds. */
  joins = 0;
  private reads = 0;
  /** Of `readSets`, which keeps its room from frame to frame. */
  private setsInUse = 1;

  /** Get one from `Context.drawList`, which reuses their memory. */
  constructor(private readonly owner: { listener?: DrawListener }) {}

  add(shape: number, label: NameId, program: NameId, vertices: number, instances: number): void {
    const at = this.length;
    if (at + Row.Size > this.words.length) this.grow(at + Row.Size);
    const words = this.words;
    words[at + Row.Shape] = shape;
    words[at + Row.Label] = label;
    words[at + Row.Program] = program;
    words[at + Row.Vertices] = vertices;
    words[at + Row.Instances] = instances;
    words[at + Row.Reads] = this.reads;
    this.length = at + Row.Size;
    this.owner.listener?.(shape, label, program, vertices, instances);
  }

  /**
   * Sets what the following draws and dispatches read: up to 255 targets, none of them 0. The array
   * is kept, so it must not change afterwards. Giving the same array again costs nothing.
   */
  setReads(targets: readonly TargetId[]): void {
    if (targets !== this.readSets[this.reads]) this.readSets[(this.reads = this.setsInUse++)] = targets;
  }

  /** Adds a bundle's draws. What was read before is set no longer. */
  append(bundle: DrawList): void {
    const { words } = bundle;
    for (let at = 0; at < bundle.length; at += Row.Size) {
      this.setReads(bundle.readSets[words[at + Row.Reads]]);
      this.add(
        words[at],
        words[at + Row.Label],
        words[at + Row.Program],
        words[at + Row.Vertices],
        words[at + Row.Instances],
      );
    }
    this.reads = 0;
  }

  /** Whether its first draw makes one or two triangles. */
  opensWithQuad(): boolean {
    const { words, length } = this;
    let at = 0;
    while (at < length && words[at] === DrawKind.Clear) at += Row.Size;
    const mode = (words[at] >> 8) & 255;
    return (
      at < length &&
      mode >= Mode.Triangles &&
      words[at + Row.Instances] === 1 &&
      [3, mode > Mode.Triangles ? 4 : 6].includes(words[at + Row.Vertices])
    );
  }

  clear(): void {
    this.length = this.reads = this.joins = 0;
    this.setsInUse = 1;
    this.readSets.fill(this.readSets[0]);
  }

  private grow(least: number): void {
    const words = new Uint32Array(2 * least);
    words.set(this.words);
    this.words = words;
  }
}
