// Points a program's attributes at the captured vertices. Those that WebGL cannot read are turned into ones it can.
import type { Attribute, CaptureBuffer, Component, Geometry } from '../../client/capture-types';
import {
  componentBytes,
  componentKind,
  isPacked,
  isSigned,
  readComponent,
  vectorBytes,
} from '../../client/components';
import { Refusal } from '../backend';
import type { Bench } from './bench';
import { storedBuffer } from './buffers';
import type { Gpu } from './gpu';
import type { Linked } from './programs';
import { numberOf } from './settings';

const TYPES: Partial<Record<Component, string>> = {
  Unorm8: 'UNSIGNED_BYTE',
  Uint8: 'UNSIGNED_BYTE',
  Snorm8: 'BYTE',
  Sint8: 'BYTE',
  Unorm16: 'UNSIGNED_SHORT',
  Uint16: 'UNSIGNED_SHORT',
  Snorm16: 'SHORT',
  Sint16: 'SHORT',
  Unorm32: 'UNSIGNED_INT',
  Uint32: 'UNSIGNED_INT',
  Snorm32: 'INT',
  Sint32: 'INT',
  Float16: 'HALF_FLOAT',
  Float32: 'FLOAT',
  Unorm1010102: 'UNSIGNED_INT_2_10_10_10_REV',
  Uint1010102: 'UNSIGNED_INT_2_10_10_10_REV',
  Snorm1010102: 'INT_2_10_10_10_REV',
  Sint1010102: 'INT_2_10_10_10_REV',
};
const MOST_STRIDE = 255;
const MOST_BUFFER_BYTES = 2 ** 30;
/** A kept part that starts no further than this into its buffer gets a buffer of its own. */
const MOST_LEAD_BYTES = 65536;

/** Points one attribute. Instanced ones start at this instance, which must be a multiple of their divisor. */
type Pointer = (baseInstance: number, firstInstance: number) => void;

/** Bytes that belong at `offset` in a buffer. */
interface Part {
  key: string;
  offset: number;
  length: number;
  bytes(): Promise<Uint8Array>;
}

/**
 * Gives the function that binds it. Vertex numbers must stay as they were, so the bytes keep their offset. The
 * many parts of a large streamed buffer would then each need a large one, so they take turns in one.
 */
async function place(
  bench: Bench,
  location: number,
  { key, offset, length, bytes }: Part,
): Promise<() => void> {
  const { gpu } = bench;
  const { gl } = gpu;
  if (offset + length > MOST_BUFFER_BYTES)
    throw new Refusal('Its vertices lie more than 1 GiB into their buffer.');
  if (offset <= Math.max(MOST_LEAD_BYTES, length)) {
    const buffer = await storedBuffer(bench, gl.ARRAY_BUFFER, `${key} ${offset}`, async () => {
      if (!offset) return bytes();
      const padded = new Uint8Array(offset + length);
      padded.set(await bytes(), offset);
      return padded;
    });
    return () => gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  }
  const shared = gpu.once(`streamed ${location}`, () => ({ buffer: gl.createBuffer(), size: 0, holds: '' }));
  const given = await bytes();
  return () => {
    gl.bindBuffer(gl.ARRAY_BUFFER, shared.buffer);
    if (shared.holds === `${key} ${offset}`) return;
    if (shared.size < offset + length) {
      shared.size = Math.min(2 * (offset + length), MOST_BUFFER_BYTES);
      gl.bufferData(gl.ARRAY_BUFFER, shared.size, gl.DYNAMIC_DRAW);
    }
    gl.bufferSubData(gl.ARRAY_BUFFER, offset, given);
    shared.holds = `${key} ${offset}`;
  };
}

function isReadable({ component, offset, stride, bgra }: Attribute): boolean {
  const bytes = componentBytes(component);
  return component in TYPES && !bgra && stride <= MOST_STRIDE && offset % bytes === 0 && stride % bytes === 0;
}

function readVertex(view: DataView, at: number, { component, components, bgra }: Attribute): number[] {
  const order = bgra ? [2, 1, 0, 3] : [0, 1, 2, 3];
  const count = isPacked(component) ? 4 : components;
  return order.map((index) =>
    index < count ? readComponent(view, at, component, index) : Number(index === 3),
  );
}

/** The same vertices as four 32-bit numbers each. */
function widened(
  { recipe }: Bench,
  attribute: Attribute,
  buffer: CaptureBuffer,
  size: number,
): [Attribute, Part] {
  const { offset, stride, component, components, integer, bgra } = attribute;
  const first = Math.max(0, Math.ceil((buffer.offset - offset) / stride));
  const end = Math.floor((buffer.offset + size - offset - vectorBytes(component, components)) / stride) + 1;
  const count = Math.max(0, end - first);
  const bytes = async () => {
    const view = new DataView(await recipe.blob(buffer.blob));
    const values = new (integer ? Int32Array : Float32Array)(4 * count);
    for (let at = 0; at < count; at++)
      values.set(readVertex(view, offset + (first + at) * stride - buffer.offset, attribute), 4 * at);
    return new Uint8Array(values.buffer);
  };
  const wide = integer ? (isSigned(component) ? 'Sint32' : 'Uint32') : 'Float32';
  const key = [buffer.blob, buffer.offset, offset, stride, component, components, integer, bgra].join();
  return [
    { ...attribute, offset: 0, stride: 16, component: wide, components: 4 },
    { key, offset: 16 * first, length: 16 * count, bytes },
  ];
}

function constantOf(gpu: Gpu, location: number, type: number, given: number[]): Pointer {
  const { gl } = gpu;
  const values = [0, 0, 0, 1].map((usual, at) => given[at] ?? usual);
  const name = gpu.nameOf(type);
  const setter = name.startsWith('INT')
    ? 'vertexAttribI4iv'
    : name.startsWith('UNS')
      ? 'vertexAttribI4uiv'
      : 'vertexAttrib4fv';
  return () => {
    gl.disableVertexAttribArray(location);
    gl[setter](location, values);
  };
}

async function pointerOf(
  bench: Bench,
  given: Attribute | undefined,
  location: number,
  type: number,
): Promise<Pointer> {
  const { gpu, recipe } = bench;
  const { gl } = gpu;
  const buffer = recipe.model.item('buffers', given?.buffer ?? 0);
  if (!given || !buffer)
    return constantOf(gpu, location, type, given?.constant?.split(' ').map(numberOf) ?? []);
  if (!recipe.model.hasBlob(buffer.blob))
    throw new Refusal(`The capture did not keep the vertices of its attribute “${given.name}”.`);
  if (!given.stride) {
    const view = new DataView(await recipe.blob(buffer.blob));
    return constantOf(gpu, location, type, readVertex(view, given.offset - buffer.offset, given));
  }
  const length = recipe.model.item('blobs', buffer.blob)!.size;
  const bytes = async () => new Uint8Array(await recipe.blob(buffer.blob));
  const [attribute, part] = isReadable(given)
    ? [given, { key: String(buffer.blob), offset: buffer.offset, length, bytes }]
    : widened(bench, given, buffer, length);
  const bind = await place(bench, location, part);
  const { component, components, stride, offset, divisor, integer } = attribute;
  const stored = gpu.constant(TYPES[component]!);
  return (baseInstance, firstInstance) => {
    bind();
    const start = offset + (divisor && stride * (baseInstance + firstInstance / divisor));
    if (integer) gl.vertexAttribIPointer(location, components, stored, stride, start);
    else
      gl.vertexAttribPointer(
        location,
        components,
        stored,
        componentKind(component) === 'norm',
        stride,
        start,
      );
    gl.vertexAttribDivisor(location, divisor);
    gl.enableVertexAttribArray(location);
  };
}

/** Gives the function that binds a vertex array with all of them. */
export async function loadAttributes(
  bench: Bench,
  linked: Linked,
  { attributes }: Geometry,
): Promise<Pointer> {
  const { gpu } = bench;
  const pointers = await Promise.all(
    [...linked.attributes].map(([name, { location, type }]) =>
      pointerOf(
        bench,
        attributes.find((each) => each.name === name),
        location,
        type,
      ),
    ),
  );
  const locations = [...linked.attributes.values()].map(({ location }) => location);
  // An array that is left enabled may outlive its buffer, so each set of locations has a vertex array of its own.
  const array = gpu.once(`vertex array ${locations.sort().join()}`, () => gpu.gl.createVertexArray());
  return (baseInstance, firstInstance) => {
    gpu.gl.bindVertexArray(array);
    for (const point of pointers) point(baseInstance, firstInstance);
  };
}
