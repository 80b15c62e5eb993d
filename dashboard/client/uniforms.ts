// Reads uniforms out of their blocks' bytes, and tells how they differ from another draw's.
import type { Block, Field } from './capture-types';
import { componentBytes, componentKind, readComponent } from './components';
import { locate, namesColour, type BufferBytes, type Unread } from './geometry';

/** A field, and where its values are. */
export interface Uniform {
  field: Field;
  block: Block;
  bytes: BufferBytes | undefined;
}

/** Columns, each of the field's `rows` numbers. A scalar or a vector is one column. */
export type Columns = number[][];

/** An array is searched for changes this far. */
export const MOST_COMPARED = 16_384;

/** Drivers name an array by its first element. */
export const uniformName = ({ name }: Field): string => (name ?? '').replace(/\[0\]$/, '') || 'unnamed';

function elementBytes({ component, rows, columns, matrix_stride, row_major }: Field): number {
  const [vectors, length] = row_major && columns > 1 ? [rows, columns] : [columns, rows];
  return (vectors - 1) * matrix_stride + length * componentBytes(component);
}

/** Where the block's bytes end in its buffer. A block with no size has all that follows its offset. */
const blockEnd = ({ block, bytes }: Uniform) => (block.size ? block.offset + block.size : (bytes?.size ?? 0));

/** An array that the shader gives no length has as many elements as fit in its block. */
export function elementCount(uniform: Uniform): number {
  const { field, block } = uniform;
  if (field.count > 0 || field.array_stride === 0) return Math.max(1, field.count);
  const room = blockEnd(uniform) - block.offset - field.offset - elementBytes(field);
  return Math.max(0, Math.floor(room / field.array_stride) + 1);
}

/** Where one of an element's numbers is in the whole buffer. */
export function componentOffset({ field, block }: Uniform, element: number, column = 0, row = 0): number {
  const size = componentBytes(field.component);
  const [across, down] =
    field.row_major && field.columns > 1 ? [size, field.matrix_stride] : [field.matrix_stride, size];
  return block.offset + field.offset + element * field.array_stride + column * across + row * down;
}

export function readElement(uniform: Uniform, element: number): Columns | Unread {
  const { field, bytes } = uniform;
  const start = componentOffset(uniform, element);
  if (bytes && start + elementBytes(field) > blockEnd(uniform)) return 'past the end';
  const at = locate(bytes, start, elementBytes(field));
  if (typeof at !== 'number') return at;
  return Array.from({ length: field.columns }, (_, column) =>
    Array.from({ length: field.rows }, (_, row) =>
      readComponent(
        bytes!.view!,
        at - start + componentOffset(uniform, element, column, row),
        field.component,
      ),
    ),
  );
}

/** What the element was before, if both values are known and they differ. A NaN equals a NaN. */
export function earlierValue(now: Uniform, before: Uniform | undefined, element: number): Columns | null {
  if (!before || element >= elementCount(before)) return null;
  if (before.field.rows !== now.field.rows || before.field.columns !== now.field.columns) return null;
  const [is, was] = [readElement(now, element), readElement(before, element)];
  if (typeof is === 'string' || typeof was === 'string') return null;
  return is.some((column, x) => column.some((value, y) => !Object.is(value, was[x]![y]))) ? was : null;
}

export function changedElements(now: Uniform, before: Uniform | undefined): number[] {
  const untouched =
    before?.field === now.field &&
    before.block.buffer === now.block.buffer &&
    before.block.offset === now.block.offset;
  if (!before || untouched) return [];
  const length = Math.min(elementCount(now), MOST_COMPARED);
  return Array.from({ length }, (_, element) => element).filter((element) =>
    earlierValue(now, before, element),
  );
}

/** Judged by the last part of its name, so that `diffuseLight.direction` is not one. */
export function isColour({ name = '', rows, columns, component }: Field): boolean {
  const last = name.slice(name.lastIndexOf('.') + 1);
  const vector = columns === 1 && rows >= 3 && componentKind(component) === 'float';
  return vector && namesColour(last) && !/pos|dir/i.test(last);
}

/** A CSS colour. One brighter than white keeps its hue. Null if it is not finite. */
export function swatchColour([red = 0, green = 0, blue = 0, alpha = 1]: number[]): string | null {
  if (!Number.isFinite(red + green + blue + alpha)) return null;
  const peak = Math.max(1, red, green, blue);
  const channels = [red, green, blue].map((value) => Math.round((Math.max(0, value) / peak) * 255));
  return `rgb(${channels.join(' ')} / ${Number(Math.min(1, Math.max(0, alpha)).toFixed(3))})`;
}
