// Gives a program the values, blocks and textures that a step's own had, matching each by its name.
import type { CaptureDraw, Field } from '../../client/capture-types';
import { Refusal } from '../backend';
import { blockBlob, editsBlock, editsKey, type Edits } from '../edits';
import type { Bench } from './bench';
import { storedBuffer } from './buffers';
import type { Gpu } from './gpu';
import type { ActiveBlock, ActiveUniform, Linked } from './programs';
import { loadInput } from './textures';

type Setter = () => void;

const SCALARS = {
  Float32: ['FLOAT', 'f', Float32Array],
  Sint32: ['INT', 'i', Int32Array],
  Uint32: ['UNSIGNED_INT', 'ui', Uint32Array],
  Bool32: ['BOOL', 'i', Int32Array],
} as const;

/** One of a step's blocks, with its edits. `bytes` starts where the block does. */
interface Values {
  fields: Field[];
  bytes: Uint8Array<ArrayBuffer>;
  /** The same for the same bytes. */
  key: string;
}

async function valuesOf({ recipe }: Bench, step: number, index: number, edits: Edits): Promise<Values> {
  const { model } = recipe;
  const block = model.frame.draws[step]!.blocks[index]!;
  const { name, fields = [] } = model.item('layouts', block.layout) ?? {};
  const buffer = model.item('buffers', block.buffer);
  const what = name ? `its uniform block “${name}”` : 'its uniforms';
  if (!buffer) throw new Refusal(`No buffer was bound to ${what}.`);
  if (!model.hasBlob(buffer.blob)) throw new Refusal(`The capture did not keep ${what}.`);
  const start = block.offset - buffer.offset;
  const bytes = new Uint8Array(await blockBlob(recipe, edits, step, index)).subarray(
    start,
    start + block.size,
  );
  const edited = editsBlock(edits, step, index) ? `${step} ${editsKey(edits)}` : '';
  return { fields, bytes, key: `${buffer.blob} ${start} ${block.size} ${edited}` };
}

/** It sets nothing if an edit has changed the uniform's type. */
function setterOf(gpu: Gpu, uniform: ActiveUniform, field: Field, bytes: Uint8Array): Setter | [] {
  const { rows, columns, component, offset } = field;
  if (!(component in SCALARS)) return [];
  const [scalar, letter, List] = SCALARS[component as keyof typeof SCALARS];
  const matrix = columns > 1 ? `${columns}${rows === columns ? '' : `x${rows}`}` : '';
  if (gpu.nameOf(uniform.type) !== scalar + (matrix ? `_MAT${matrix}` : rows > 1 ? `_VEC${rows}` : ''))
    return [];
  const values = new List(rows * columns * Math.min(field.count, uniform.size));
  new Uint8Array(values.buffer).set(bytes.subarray(offset, offset + values.byteLength));
  const { gl } = gpu;
  if (matrix)
    return () => gl[`uniformMatrix${matrix}fv` as 'uniformMatrix4fv'](uniform.location, false, values);
  return () => gl[`uniform${rows}${letter}v` as 'uniform4fv'](uniform.location, values as Float32Array);
}

/**
 * A block as this program lays it out. WebGL has only std140, which a native driver need not have used, and an
 * edit may have moved a member. One that it has no value for keeps the bytes at its place.
 */
function repacked({ members, bytes: size }: ActiveBlock, { fields, bytes }: Values): Uint8Array {
  const packed = new Uint8Array(size);
  packed.set(bytes.subarray(0, size));
  for (const { name, offset, count, arrayStride, matrixStride } of members) {
    const field = fields.find((each) => each.name === name);
    if (!field) continue;
    const [vectors, length] = field.row_major ? [field.rows, field.columns] : [field.columns, field.rows];
    for (let element = 0; element < Math.min(count, field.count); element++) {
      for (let vector = 0; vector < vectors; vector++) {
        const from = field.offset + element * field.array_stride + vector * field.matrix_stride;
        const to = offset + element * arrayStride + vector * matrixStride;
        if (from !== to) packed.set(bytes.subarray(from, from + Math.min(4 * length, size - to)), to);
      }
    }
  }
  return packed;
}

async function loadBlock(
  bench: Bench,
  linked: Linked,
  index: number,
  values: Values | undefined,
): Promise<Setter> {
  const { gl } = bench.gpu;
  const { layout, bytes } = linked.blocks[index]!;
  const buffer = await storedBuffer(bench, gl.UNIFORM_BUFFER, `${values?.key} ${layout}`, () =>
    values ? repacked(linked.blocks[index]!, values) : new Uint8Array(bytes),
  );
  return () => gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer);
}

/** Each sampler gets a unit of its own, since a native program may use more units than WebGL has. */
async function loadSamplers(bench: Bench, linked: Linked, { inputs }: CaptureDraw): Promise<Setter[]> {
  const { gpu } = bench;
  const { gl } = gpu;
  let next = 0;
  const samplers = linked.uniforms.filter(({ type }) => gpu.nameOf(type).includes('SAMPLER'));
  const setters = samplers.flatMap(({ name, type, size, location }) => {
    const units = Array.from({ length: size }, () => next++);
    const shape = /CUBE|3D|2D_ARRAY|2D/.exec(gpu.nameOf(type))![0];
    const target = gpu.constant(`TEXTURE_${shape === 'CUBE' ? 'CUBE_MAP' : shape}`);
    const elements = units.map(async (unit, at) => {
      const input = inputs.find((each) => each.name === `${name}[${at}]` || (!at && each.name === name));
      const bind = input && (await loadInput(bench, input));
      return () => {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(target, null);
        gl.bindSampler(unit, null);
        bind?.(unit);
      };
    });
    return [() => gl.uniform1iv(location, units), ...elements];
  });
  return Promise.all(setters);
}

/** Gives the function that uses the program and sets all of it. */
export async function loadUniforms(
  bench: Bench,
  linked: Linked,
  step: number,
  edits: Edits,
): Promise<Setter> {
  const { model } = bench.recipe;
  const draw = model.frame.draws[step]!;
  const valuesNamed = (name: string) => {
    const index = draw.blocks.findIndex(({ layout }) => (model.item('layouts', layout)?.name ?? '') === name);
    return index < 0 ? undefined : valuesOf(bench, step, index, edits);
  };
  const [own, samplers, blocks] = await Promise.all([
    valuesNamed(''),
    loadSamplers(bench, linked, draw),
    Promise.all(
      linked.blocks.map(async ({ name }, index) => loadBlock(bench, linked, index, await valuesNamed(name))),
    ),
  ]);
  const fields = new Map(own?.fields.map((field) => [field.name, field]));
  const values = linked.uniforms.flatMap((uniform) =>
    fields.has(uniform.name) ? setterOf(bench.gpu, uniform, fields.get(uniform.name)!, own!.bytes) : [],
  );
  return () => {
    bench.gpu.gl.useProgram(linked.program);
    for (const set of [...values, ...samplers, ...blocks]) set();
  };
}
