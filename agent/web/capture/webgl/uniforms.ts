// The values of a program's default block: asked of GL once, and then followed from the page's calls.
import type { Method } from '../../core/patches';
import { Component, type Field } from '../items';
import type { Device } from './device';
import { fieldOf, type Uniform } from './program-interface';

/** One uniform, or one element of an array. */
export interface Element {
  name: string;
  uniform: Uniform;
  /** Its place in the array. */
  index: number;
  /** Where its words start. */
  at: number;
  location: WebGLUniformLocation | null;
}

/** What a function such as `uniformMatrix2x3fv` sets. */
export interface Setter {
  component: Component;
  rows: number;
  columns: number;
  /** Where its list is among its arguments; 0 if it takes numbers. */
  list: number;
  /** The function of its family that takes a list. */
  listName: string;
}

/** What the page's locations stand for. `link` is the same for as long as they are valid. */
export type Locations = WeakMap<WebGLUniformLocation, { name: string; program: WebGLProgram; link: unknown }>;

export function setterOf(name: string): Setter | undefined {
  const [, matrix, first, second, kind, list] =
    /^uniform(Matrix)?([1-4])(?:x([2-4]))?(f|i|ui)(v?)$/.exec(name) ?? [];
  if (!first) return;
  return {
    component: kind === 'f' ? Component.Float32 : kind === 'i' ? Component.Sint32 : Component.Uint32,
    rows: Number(second ?? first),
    columns: matrix ? Number(first) : 1,
    list: matrix ? 2 : list ? 1 : 0,
    listName: list ? name : `${name}v`,
  };
}

const accepts = ({ type }: Uniform, setter: Setter): boolean =>
  type.rows === setter.rows &&
  type.columns === setter.columns &&
  (type.component === setter.component || type.component === Component.Bool32);

export class UniformValues {
  readonly fields: Field[] = [];
  readonly samplers: Element[] = [];
  readonly bytes: Uint8Array;
  /** Set by each write, for its reader to clear. */
  changed = true;
  samplersChanged = true;
  private readonly elements = new Map<string, Element>();
  private readonly byLocation = new Map<unknown, Element | undefined>();
  private readonly floats: Float32Array;
  private readonly integers: Int32Array;

  constructor(
    private readonly device: Device,
    private readonly program: WebGLProgram,
    private readonly link: unknown,
    uniforms: Uniform[],
    private readonly locations: Locations,
  ) {
    let words = 0;
    for (const uniform of uniforms) {
      this.fields.push(fieldOf(uniform, 4 * words));
      for (let index = 0; index < uniform.count; index++) {
        const name = uniform.count > 1 ? `${uniform.name}[${index}]` : uniform.name;
        const element = {
          name,
          uniform,
          index,
          at: words,
          location: device.gl.getUniformLocation(program, name),
        };
        this.elements.set(name, element);
        if (uniform.type.target) this.samplers.push(element);
        words += uniform.type.rows * uniform.type.columns;
      }
    }
    this.floats = new Float32Array(words);
    this.integers = new Int32Array(this.floats.buffer);
    this.bytes = new Uint8Array(this.floats.buffer);
    for (const element of this.elements.values())
      this.wordsOf(element.uniform).set(this.ask(element.location) ?? [], element.at);
  }

  unitOf(sampler: Element): number {
    return this.integers[sampler.at];
  }

  /** Before the page's call reaches GL. It changes nothing for a call that GL will refuse. */
  set(setter: Setter, values: unknown[]): void {
    let element = this.byLocation.get(values[0]);
    if (!element && !this.byLocation.has(values[0])) element = this.find(values[0], setter);
    if (!element || !accepts(element.uniform, setter)) return;
    const { uniform } = element;
    const { rows, columns, list } = setter;
    const size = rows * columns;
    const given = (list ? values[list] : values) as ArrayLike<number> | undefined;
    if (!given) return;
    const offsets = list && this.device.isWebGl2;
    const from = offsets ? Number(values[list + 1] ?? 0) : list ? 0 : 1;
    const length = list ? (offsets && Number(values[list + 2])) || given.length - from : size;
    const transposed = list === 2 && !!values[1];
    if (
      !(length > 0 && from + length <= given.length) ||
      length % size ||
      (length > size && !uniform.isArray)
    )
      return;
    if (transposed && !this.device.isWebGl2) return;
    const count = Math.min(length, (uniform.count - element.index) * size);
    if (uniform.type.target) {
      const units = this.device.limit('MAX_COMBINED_TEXTURE_IMAGE_UNITS');
      for (let i = 0; i < count; i++) if (given[from + i] >>> 0 >= units) return;
      this.samplersChanged = true;
    }
    const words = this.wordsOf(uniform);
    const isBool = uniform.type.component === Component.Bool32;
    for (let i = 0; i < count; i++) {
      const within = i % size;
      const value =
        given[from + (transposed ? i - within + (within % rows) * columns + Math.floor(within / rows) : i)];
      words[element.at + i] = isBool ? Number(Number(value) !== 0) : value;
    }
    this.changed = true;
  }

  private wordsOf({ type }: Uniform): Float32Array | Int32Array {
    return type.component === Component.Float32 ? this.floats : this.integers;
  }

  private ask(location: WebGLUniformLocation | null): number[] | undefined {
    const value = location && this.device.gl.getUniform(this.program, location);
    if (value !== null) return Array.from(typeof value === 'object' ? value : [value], Number);
  }

  private find(location: unknown, setter: Setter): Element | undefined {
    if (!(location instanceof WebGLUniformLocation)) return;
    const known = this.locations.get(location);
    if (known && known.program !== this.program) return;
    const element =
      known?.link === this.link
        ? (this.elements.get(known!.name) ??
          this.elements.get(`${known!.name}[0]`) ??
          this.elements.get(known!.name.replace(/\[0\]$/, '')))
        : this.identify(location, setter);
    if (!element) return;
    this.byLocation.set(location, element);
    this.locations.set(location, { name: element.name, program: this.program, link: this.link });
    return element;
  }

  /**
   * A location does not tell its name. It is one of the uniforms that hold what it holds: among
   * several, the one that changes when we write to it.
   */
  private identify(location: WebGLUniformLocation, setter: Setter): Element | undefined {
    const held = this.ask(location);
    if (held?.length !== setter.rows * setter.columns) return;
    const candidates = [...this.elements.values()].filter(({ uniform, at }) => {
      const words = this.wordsOf(uniform);
      const same = (value: number, i: number): boolean =>
        words === this.floats
          ? Object.is(words[at + i], value)
          : Number.isInteger(value) && words[at + i] === (value | 0);
      return accepts(uniform, setter) && held.every(same);
    });
    if (candidates.length < 2) return candidates[0];
    const write = (list: number[]): void =>
      (this.device.gl[setter.listName as 'finish'] as Method)(
        location,
        ...(setter.list === 2 ? [false] : []),
        list,
      );
    const marker = held[0] ? 0 : 1;
    // The likeliest first: pages set arrays from their start, and have one location for each uniform.
    const taken = new Set(this.byLocation.values());
    const rank = (element: Element): number => (taken.has(element) ? 2 : element.index ? 1 : 0);
    write([marker, ...held.slice(1)]);
    try {
      return candidates
        .sort((one, other) => rank(one) - rank(other))
        .find((each) => this.ask(each.location)?.[0] === marker);
    } finally {
      write(held);
    }
  }
}
