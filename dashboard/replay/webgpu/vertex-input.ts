// A draw's vertex and index buffers, and the call that draws from them.
import type { CaptureBuffer, VertexRange } from '../../client/capture-types';
import { Refusal } from '../backend';
import { allOf, keptBuffer, type Bench } from './bench';
import type { Borrow } from './gpu';
import { listed, type StepState } from './step-state';

export interface Slot {
  layout: GPUVertexBufferLayout;
  part: CaptureBuffer;
  /** Where the page bound it from. */
  start: number;
}

/** Only those slots and attributes that the page's shader read, as no others were kept. */
export function slotsOf(bench: Bench, state: StepState): Slot[] {
  const geometry = state.model.item('geometries', state.draw.geometry);
  if (geometry?.missing) throw new Refusal(`Its vertices were not kept. ${geometry.missing}`);
  return listed(state.group('Vertex buffers'), 'buffers').flatMap((entries) => {
    const read = (geometry?.attributes ?? []).flatMap((kept) => {
      const [format, offset] = entries?.[`location ${kept.location}`]?.split(' at ') ?? [];
      return format ? { kept, format: format as GPUVertexFormat, offset: Number(offset) } : [];
    });
    if (!entries || !read[0]) return [];
    const { kept, offset } = read[0];
    return {
      layout: {
        arrayStride: Number(entries.arrayStride),
        stepMode: entries.stepMode as GPUVertexStepMode,
        attributes: read.map(({ kept, format, offset }) => ({
          shaderLocation: kept.location,
          format,
          offset,
        })),
      },
      part: keptBuffer(bench, kept.buffer, `The buffer of the attribute "${kept.name}"`),
      start: kept.offset - offset,
    };
  });
}

export async function loadSlots(bench: Bench, slots: Slot[]): Promise<(pass: GPURenderPassEncoder) => void> {
  const bytes = await allOf(slots.map(({ part }) => bench.recipe.blob(part.blob)));
  return (pass) =>
    slots.forEach(({ part, start }, index) => {
      const { buffer, origin } = bench.store.buffer(part, bytes[index]!);
      pass.setVertexBuffer(index, buffer, start - origin);
    });
}

export function rangeOf(bench: Bench, { draw }: StepState, index = 0): VertexRange {
  const range = draw.ranges[index];
  if (range) return range;
  if (draw.indirect) keptBuffer(bench, draw.indirect, 'The buffer of its indirect arguments');
  throw new Refusal('The capture does not say which vertices it draws.');
}

/** Within `submit`, sets the call up on a pass and gives what makes it. */
export type Caller = (pass: GPURenderPassEncoder, borrow: Borrow) => () => void;

/** An indirect call stays one, since WebGPU skips those whose numbers a direct call would be refused for. */
export async function loadCall(bench: Bench, state: StepState): Promise<Caller> {
  const { gpu, recipe, store } = bench;
  const { indexed, indirect, geometry } = state.draw;
  const { first, count, instances, base_vertex, base_instance } = rangeOf(bench, state);
  const argumentsIn = (borrow: Borrow, values: number[]): GPUBuffer =>
    borrow(gpu.buffer(GPUBufferUsage.INDIRECT, Uint32Array.from(values).buffer));
  if (!indexed) {
    const values = [count, instances, first, base_instance] as const;
    return (pass, borrow) => {
      const buffer = indirect && argumentsIn(borrow, [...values]);
      return buffer ? () => pass.drawIndirect(buffer, 0) : () => pass.draw(...values);
    };
  }
  const { index_buffer = 0, index_bytes = 4 } = recipe.model.item('geometries', geometry) ?? {};
  const part = keptBuffer(bench, index_buffer, 'Its index buffer');
  const bytes = await recipe.blob(part.blob);
  return (pass, borrow) => {
    const placed = store.buffer(part, bytes);
    const values = [
      count,
      instances,
      (first - placed.origin) / index_bytes,
      base_vertex,
      base_instance,
    ] as const;
    const buffer = indirect && argumentsIn(borrow, [...values]);
    pass.setIndexBuffer(placed.buffer, index_bytes === 2 ? 'uint16' : 'uint32');
    return buffer ? () => pass.drawIndexedIndirect(buffer, 0) : () => pass.drawIndexed(...values);
  };
}
