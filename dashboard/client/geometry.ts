// Reads a draw's indices and attributes out of the bytes that the capture kept.
import type { Attribute, Component, Geometry, Mode, VertexRange } from './capture-types';
import { readComponent, vectorBytes } from './components';

/** What was kept of a buffer of `size` bytes: `view` starts `offset` bytes into it. */
export interface BufferBytes {
  size: number;
  offset: number;
  view: DataView | null;
}

/** Why there is no value: the program read outside its buffer, or the capture lacks those bytes. */
export type Unread = 'past the end' | 'not kept';

/** All that decides a draw's vertices. `buffers` goes by the frame's references. */
export interface Vertices {
  mode: Mode;
  geometry: Geometry;
  ranges: VertexRange[];
  buffers: ReadonlyMap<number, BufferBytes>;
}

/** One element of a range's run of vertices or indices, in one instance. All count from 0. */
export interface Place {
  range: number;
  instance: number;
  element: number;
}

const INDEX_COMPONENTS: Record<number, Component> = { 1: 'Uint8', 2: 'Uint16', 4: 'Uint32' };

/** Where in `buffer.view` the bytes are that lie at `offset` in the whole buffer. */
export function locate(buffer: BufferBytes | undefined, offset: number, bytes: number): number | Unread {
  if (!buffer) return 'not kept';
  if (offset < 0 || offset + bytes > buffer.size) return 'past the end';
  const at = offset - buffer.offset;
  return buffer.view && at >= 0 && at + bytes <= buffer.view.byteLength ? at : 'not kept';
}

/** The index as it is stored, before the base vertex is added. */
export function readIndex(
  { geometry, buffers }: Vertices,
  range: VertexRange,
  element: number,
): number | Unread {
  const buffer = buffers.get(geometry.index_buffer);
  const component = INDEX_COMPONENTS[geometry.index_bytes];
  if (!component) return 'not kept';
  const at = locate(buffer, range.first + element * geometry.index_bytes, geometry.index_bytes);
  return typeof at === 'number' ? readComponent(buffer!.view!, at, component) : at;
}

/** The number of the vertex that an element stands for. */
export function readVertex(
  vertices: Vertices,
  range: VertexRange,
  element: number,
): number | 'restart' | Unread {
  if (vertices.geometry.index_bytes === 0) return range.first + element;
  const index = readIndex(vertices, range, element);
  if (typeof index !== 'number') return index;
  return index === vertices.geometry.restart_index ? 'restart' : index + range.base_vertex;
}

/** Which of a per-instance attribute's items an instance gets. The base instance is not divided. */
export const instanceItem = (attribute: Attribute, range: VertexRange, instance: number): number =>
  range.base_instance + Math.floor(instance / attribute.divisor);

export const attributeBytes = ({ component, components }: Attribute): number =>
  vectorBytes(component, components);

/** Writes an item's components into `into`, as the shader gets them. Returns why not, or null. */
export function readItem(
  attribute: Attribute,
  buffer: BufferBytes | undefined,
  item: number,
  into: number[],
): Unread | null {
  if (item < 0) return 'past the end';
  const at = locate(buffer, attribute.offset + item * attribute.stride, attributeBytes(attribute));
  if (typeof at !== 'number') return at;
  const swaps = attribute.bgra && attribute.components >= 3;
  for (let index = 0; index < attribute.components; index++) {
    const stored = swaps && (index === 0 || index === 2) ? 2 - index : index;
    into[index] = readComponent(buffer!.view!, at, attribute.component, stored);
  }
  return null;
}

/** An attribute's value at a place. Null where the element stands for no vertex. */
export function readAttribute(
  vertices: Vertices,
  attribute: Attribute,
  place: Place,
): number[] | Unread | null {
  const range = vertices.ranges[place.range]!;
  const vertex = readVertex(vertices, range, place.element);
  if (typeof vertex !== 'number') return null;
  const item = attribute.divisor ? instanceItem(attribute, range, place.instance) : vertex;
  const values: number[] = [];
  return readItem(attribute, vertices.buffers.get(attribute.buffer), item, values) ?? values;
}

export const attributeName = ({ name, location }: Attribute): string => name || `location ${location}`;

/** The words of a shader's name for something, in lower case: "aTexCoord0" has a, tex and coord. */
export const wordsOf = (name = ''): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());

export const namesColour = (name?: string): boolean =>
  wordsOf(name).some((word) =>
    /colou?r|^(col|rgba?|tint|albedo|diffuse|specular|ambient|emissive)$/.test(word),
  );

export type Role = 'constant' | 'instance' | 'position' | 'uv' | 'direction' | 'colour' | 'other';

/** A guess from its name, since only the shader knows. */
function namedRole({ name, buffer, divisor, components }: Attribute): Role {
  if (!buffer) return 'constant';
  if (divisor) return 'instance';
  const has = (pattern: RegExp) => wordsOf(name).some((word) => pattern.test(word));
  if (components < 2) return 'other';
  if (has(/^(uvs?|st|tex|tc|texture)$|texcoord/)) return 'uv';
  if (has(/normal|tangent|^(nor|norm|nrm)$/)) return 'direction';
  if (namesColour(name)) return 'colour';
  return has(/position|^(a?pos|xyz?)$/) ? 'position' : 'other';
}

/** Each attribute's role. At most one is the position: the one so named, or else the likeliest. */
export function rolesOf({ attributes }: Geometry): Role[] {
  const roles = attributes.map(namedRole);
  const likeliest = (role: Role) =>
    attributes
      .filter(({ components }, index) => roles[index] === role && components >= 2)
      .sort((a, b) => a.location - b.location)[0];
  const position = likeliest('position') ?? likeliest('other') ?? likeliest('uv');
  return roles.map((role, index) =>
    attributes[index] === position ? 'position' : role === 'position' ? 'other' : role,
  );
}
