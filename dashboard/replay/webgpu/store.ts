// The backend's store, which also keeps the page's buffers.
import type { CaptureBuffer } from '../../client/capture-types';
import { Store as SharedStore, type Stored } from '../store';
import type { Gpu } from './gpu';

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

export class Store extends SharedStore {
  constructor(
    private readonly gpu: Gpu,
    mostBytes: number,
  ) {
    super(mostBytes);
  }

  /** For use within `checked`. Nothing may write to it. */
  buffer(part: CaptureBuffer, bytes: ArrayBuffer): Placed {
    const key = `buffer ${part.blob} ${part.offset}`;
    const known = this.find(key) as (Stored & Placed) | undefined;
    if (known) return known;
    const placed = place(this.gpu, part, bytes);
    return this.keep(key, { ...placed, bytes: placed.buffer.size, destroy: () => placed.buffer.destroy() });
  }
}
