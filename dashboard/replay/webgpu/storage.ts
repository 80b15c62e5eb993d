// The storage buffers and textures that a run's shaders write, so that each step finds what the last one left.
import type { CaptureBuffer } from '../../client/capture-types';
import type { Borrow, Gpu } from './gpu';
import { copyWhole, textureLike } from './planes';
import { place, type Placed } from './store';

/** One step's use of a storage buffer. */
export interface StorageUse {
  /** Tells the page's buffers apart. Two with the same bytes are one item of a capture. */
  identity: string;
  part: CaptureBuffer;
  bytes: ArrayBuffer;
  writable: boolean;
}

/** What a step's bindings are made from. Its methods are for use within `submit`. */
export interface Storage {
  /** Undefined if no step has written it, and this one does not. */
  buffer(use: StorageUse): Placed | undefined;
  /** For one of the pass's outputs. */
  texture(output: GPUTexture): GPUTexture;
}

type Written = Placed & { part: CaptureBuffer };

export class RunStorage implements Storage {
  private written = new Map<string, Written>();
  private made: GPUBuffer[] = [];

  constructor(private readonly gpu: Gpu) {}

  buffer(use: StorageUse): Placed | undefined {
    const known = this.find(use);
    if (known || !use.writable) return known;
    const placed = { ...place(this.gpu, use.part, use.bytes), part: use.part };
    this.made.push(placed.buffer);
    this.written.set(`${use.identity} ${use.part.offset}`, placed);
    return placed;
  }

  texture(output: GPUTexture): GPUTexture {
    return output;
  }

  /** If `submit` is refused, it is as if no step of it had asked for anything. */
  async attempt(submit: () => Promise<void>): Promise<void> {
    const before = new Map(this.written);
    try {
      await submit();
    } catch (error) {
      this.written = before;
      throw error;
    } finally {
      this.sweep();
    }
  }

  /** Copies of all that it has, for a step that must leave no mark. */
  scratch(borrow: Borrow): Storage {
    const { gpu } = this;
    const textures = new Map<GPUTexture, GPUTexture>();
    return {
      buffer: (use) => {
        const known = this.find(use);
        if (!use.writable) return known;
        const copy = place(gpu, use.part, use.bytes);
        if (known)
          gpu.submitNow((encoder) =>
            encoder.copyBufferToBuffer(known.buffer, 0, copy.buffer, 0, copy.buffer.size),
          );
        borrow(copy.buffer);
        return copy;
      },
      texture: (output) => {
        if (!textures.has(output)) {
          textures.set(output, borrow(textureLike(gpu, output)));
          gpu.submitNow((encoder) => copyWhole(encoder, output, textures.get(output)!));
        }
        return textures.get(output)!;
      },
    };
  }

  close(): void {
    this.written.clear();
    this.sweep();
  }

  /** Where the capture has newer bytes for a step, as it has for most dispatches, those are the evidence. */
  private find({ identity, part }: StorageUse): Written | undefined {
    const key = `${identity} ${part.offset}`;
    if (this.written.get(key)?.part !== part) this.written.delete(key);
    return this.written.get(key);
  }

  private sweep(): void {
    const used = new Set([...this.written.values()].map(({ buffer }) => buffer));
    for (const buffer of this.made) if (!used.has(buffer)) buffer.destroy();
    this.made = [...used];
  }
}
