// Keeps what has been put on the GPU, up to a total size, so that stepping does not send it again.
import type { CaptureBuffer } from '../../client/capture-types';
import type { Gpu } from './gpu';

export interface Stored {
  bytes: number;
  destroy(): void;
}

/** A kept part of one of the page's buffers. Its byte at `offset` is at `offset - origin` in `buffer`. */
export interface Placed {
  buffer: GPUBuffer;
  origin: number;
}

/** It starts on a multiple of 256 in the page's buffer, so that every offset stays as aligned as it was. */
export function place(gpu: Gpu, { offset }: CaptureBuffer, bytes: ArrayBuffer): Placed {
  const { VERTEX, INDEX, UNIFORM, STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const lead = offset % 256;
  const buffer = gpu.buffer(VERTEX | INDEX | UNIFORM | STORAGE | COPY_SRC | COPY_DST, bytes, lead);
  return { buffer, origin: offset - lead };
}

export class Store {
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Stored>();
  private readonly pending = new Map<string, Promise<Stored>>();
  private bytes = 0;
  private users = 0;

  constructor(
    private readonly gpu: Gpu,
    private readonly mostBytes: number,
  ) {}

  /** Nothing is dropped until `work` is done, so what it gets stays good that long. */
  async using<Result>(work: () => Promise<Result>): Promise<Result> {
    this.users++;
    try {
      return await work();
    } finally {
      if (!--this.users) this.trim();
    }
  }

  /** A failure is not kept. */
  async get<Item extends Stored>(key: string, make: () => Promise<Item>): Promise<Item> {
    const known = this.find(key) ?? this.pending.get(key);
    if (known) return known as Item | Promise<Item>;
    const made = make()
      .then((item) => this.keep(key, item))
      .finally(() => this.pending.delete(key));
    this.pending.set(key, made);
    return made;
  }

  /** For use within `checked`. Nothing may write to it. */
  buffer(part: CaptureBuffer, bytes: ArrayBuffer): Placed {
    const key = `buffer ${part.blob} ${part.offset}`;
    const known = this.find(key) as (Stored & Placed) | undefined;
    if (known) return known;
    const placed = place(this.gpu, part, bytes);
    return this.keep(key, { ...placed, bytes: placed.buffer.size, destroy: () => placed.buffer.destroy() });
  }

  private find(key: string): Stored | undefined {
    const item = this.kept.get(key);
    if (item && this.kept.delete(key)) this.kept.set(key, item);
    return item;
  }

  private keep<Item extends Stored>(key: string, item: Item): Item {
    this.kept.set(key, item);
    this.bytes += item.bytes;
    return item;
  }

  private trim(): void {
    for (const [key, item] of this.kept) {
      if (this.bytes <= this.mostBytes) return;
      this.kept.delete(key);
      this.bytes -= item.bytes;
      item.destroy();
    }
  }
}
