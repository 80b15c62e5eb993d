// The ways that a number is stored in a picture, a vertex or a uniform: its size, its value and its text.
import type { Component } from './capture-types';

export type ComponentKind = 'norm' | 'integer' | 'float' | 'fixed' | 'bool';

interface Storage {
  kind: ComponentKind;
  bytes: number;
  signed: boolean;
  /** The width in bits of each component of a vector that is packed whole, the lowest first. */
  packed?: number[];
}

const stored = (kind: ComponentKind, bytes: number, signed: boolean, packed?: number[]): Storage => ({
  kind,
  bytes,
  signed,
  packed,
});

const STORAGE: Record<Component, Storage> = {
  Unorm8: stored('norm', 1, false),
  Snorm8: stored('norm', 1, true),
  Uint8: stored('integer', 1, false),
  Sint8: stored('integer', 1, true),
  Unorm16: stored('norm', 2, false),
  Snorm16: stored('norm', 2, true),
  Uint16: stored('integer', 2, false),
  Sint16: stored('integer', 2, true),
  Uint32: stored('integer', 4, false),
  Sint32: stored('integer', 4, true),
  Float16: stored('float', 2, true),
  Float32: stored('float', 4, true),
  Float64: stored('float', 8, true),
  Unorm32: stored('norm', 4, false),
  Snorm32: stored('norm', 4, true),
  Fixed32: stored('fixed', 4, true),
  Bool32: stored('bool', 4, false),
  Unorm1010102: stored('norm', 4, false, [10, 10, 10, 2]),
  Snorm1010102: stored('norm', 4, true, [10, 10, 10, 2]),
  Uint1010102: stored('integer', 4, false, [10, 10, 10, 2]),
  Sint1010102: stored('integer', 4, true, [10, 10, 10, 2]),
  Float111110: stored('float', 4, false, [11, 11, 10]),
};

export const isComponent = (name: unknown): name is Component =>
  typeof name === 'string' && Object.hasOwn(STORAGE, name);
export const componentKind = (component: Component): ComponentKind => STORAGE[component].kind;
export const isSigned = (component: Component): boolean => STORAGE[component].signed;
export const isPacked = (component: Component): boolean => !!STORAGE[component].packed;

/** Of one number, or of the whole vector if it is packed. */
export const componentBytes = (component: Component): number => STORAGE[component].bytes;

export const vectorBytes = (component: Component, count: number): number =>
  componentBytes(component) * (isPacked(component) ? 1 : count);

/** A float with five bits of exponent above its mantissa, and no sign. */
function smallFloat(bits: number, mantissaBits: number): number {
  const exponent = (bits >> mantissaBits) & 31;
  const fraction = (bits & ((1 << mantissaBits) - 1)) / 2 ** mantissaBits;
  if (exponent === 31) return fraction ? NaN : Infinity;
  return exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
}

export const decodeHalf = (bits: number): number => (bits & 0x8000 ? -1 : 1) * smallFloat(bits, 10);

const bitsOf = ({ bytes, packed }: Storage, index: number) => packed?.[index] ?? bytes * 8;

/** The stored integer that stands for 1 in a norm. */
export function normScale(component: Component, index = 0): number {
  const storage = STORAGE[component];
  return 2 ** (bitsOf(storage, index) - Number(storage.signed)) - 1;
}

/** Component `index` of the vector at `offset`, as the integer that holds it. A float gives its value. */
export function readStored(view: DataView, offset: number, component: Component, index = 0): number {
  const { kind, bytes, signed, packed } = STORAGE[component];
  if (packed) {
    const width = packed[index];
    if (width === undefined) return 1;
    const raised = view.getUint32(offset, true) << (32 - width - index * packed[0]!);
    const bits = signed ? raised >> (32 - width) : raised >>> (32 - width);
    return kind === 'float' ? smallFloat(bits, width - 5) : bits;
  }
  const at = offset + index * bytes;
  if (kind === 'float') {
    if (bytes === 2) return decodeHalf(view.getUint16(at, true));
    return bytes === 4 ? view.getFloat32(at, true) : view.getFloat64(at, true);
  }
  if (bytes === 1) return signed ? view.getInt8(at) : view.getUint8(at);
  if (bytes === 2) return signed ? view.getInt16(at, true) : view.getUint16(at, true);
  return signed ? view.getInt32(at, true) : view.getUint32(at, true);
}

/** Component `index` of the vector at `offset`, as a shader gets it. Throws if that is outside `view`. */
export function readComponent(view: DataView, offset: number, component: Component, index = 0): number {
  const value = readStored(view, offset, component, index);
  switch (STORAGE[component].kind) {
    case 'norm':
      // A signed norm's two lowest values both stand for -1.
      return Math.max(-1, value / normScale(component, index));
    case 'fixed':
      return value / 65536;
    case 'bool':
      return Number(value !== 0);
    default:
      return value;
  }
}

/** Null if any of it is outside `view`. */
export function readVector(
  view: DataView,
  offset: number,
  component: Component,
  count: number,
): number[] | null {
  if (offset < 0 || offset + vectorBytes(component, count) > view.byteLength) return null;
  return Array.from({ length: count }, (_, index) => readComponent(view, offset, component, index));
}

/** The nearest float with five bits of exponent, ties to even. Its range is not limited. */
function roundSmall(value: number, mantissaBits: number): number {
  const step = 2 ** (Math.max(-14, Math.floor(Math.log2(Math.abs(value)))) - mantissaBits);
  const steps = Math.round(value / step);
  return (steps - value / step === 0.5 && steps % 2 !== 0 ? steps - 1 : steps) * step;
}

/** What `value` becomes when it is stored, in any unit that tells stored values apart. */
function quantize(value: number, component: Component, index: number): number {
  const storage = STORAGE[component];
  if (storage.kind === 'norm') return Math.round(value * normScale(component, index));
  if (storage.kind === 'fixed') return Math.round(value * 65536);
  if (component === 'Float32') return Math.fround(value);
  return roundSmall(value, component === 'Float16' ? 10 : bitsOf(storage, index) - 5);
}

/**
 * The shortest text that is stored as the same value again. Whole numbers below ten million keep all
 * their digits, and a norm has at least three, since 0.5 would be misread for 128/255.
 */
export function formatComponent(value: number, component: Component, index = 0): string {
  const { kind } = STORAGE[component];
  if (kind === 'bool') return value ? 'true' : 'false';
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (Object.is(value, -0)) return '-0';
  const whole = Number.isInteger(value) && Math.abs(value) < 1e7;
  if (kind === 'integer' || component === 'Float64' || whole) return String(value);
  const wanted = quantize(value, component, index);
  for (let digits = kind === 'norm' ? 3 : 1; digits < 17; digits++) {
    const short = Number(value.toPrecision(digits));
    if (quantize(short, component, index) !== wanted) continue;
    return Math.abs(short) >= 1e7 ? short.toExponential() : String(short);
  }
  return String(value);
}
