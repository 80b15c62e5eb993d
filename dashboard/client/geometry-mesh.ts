// Assembles a draw's elements into primitives, and decodes whole attributes for pictures and ranges.
import type { Attribute, Mode } from './capture-types';
import { instanceItem, readItem, readVertex, type Place, type Vertices } from './geometry';
import { WORK_PER_YIELD, type Work } from './geometry-work';

/** Pictures and ranges cover this many of a draw's elements or instances. The table has them all. */
export const MOST_ROWS = 3_000_000;

/** Rows are the draw's elements, or else its instances, one range after another. */
export interface Mesh {
  of: 'elements' | 'instances';
  /** Each range's first row. */
  starts: number[];
  /** Each row's vertex, or NaN if it has none; or its instance. */
  ids: Float64Array;
  /** The lowest and highest vertex. `least` is above `most` if there is none. */
  least: number;
  most: number;
  corners: 1 | 2 | 3;
  /** `corners` rows for each primitive. */
  primitives: Uint32Array;
  /** How many rows there would be without `MOST_ROWS`. */
  total: number;
}

/** An attribute's value in each row of a mesh. */
export interface Values {
  width: number;
  /** NaN in a row that could not be read. */
  numbers: Float32Array;
  /** Each component's finite extremes. `least` is above `most` if it has no finite value. */
  least: number[];
  most: number[];
  /** Rows that were read, and those of them with a NaN or an infinity. */
  read: number;
  notFinite: number;
  pastEnd: number;
  notKept: number;
}

interface Assembly {
  corners: Mesh['corners'];
  /** For a run of `length` unbroken elements. */
  count(length: number): number;
  element(primitive: number, corner: number, length: number): number;
}

const list = (corners: Mesh['corners']): Assembly => ({
  corners,
  count: (length) => Math.floor(length / corners),
  element: (primitive, corner) => primitive * corners + corner,
});

const ASSEMBLIES: Partial<Record<Mode, Assembly>> = {
  Lines: list(2),
  Triangles: list(3),
  LineStrip: { corners: 2, count: (length) => length - 1, element: (line, corner) => line + corner },
  LineLoop: {
    corners: 2,
    count: (length) => (length < 2 ? 0 : length),
    element: (line, corner, length) => (line + corner) % length,
  },
  TriangleStrip: {
    corners: 3,
    count: (length) => length - 2,
    element: (triangle, corner) => triangle + (triangle % 2 && corner < 2 ? 1 - corner : corner),
  },
  TriangleFan: {
    corners: 3,
    count: (length) => length - 2,
    element: (triangle, corner) => corner && triangle + corner,
  },
  Quads: {
    corners: 3,
    count: (length) => Math.floor(length / 4) * 2,
    element: (triangle, corner) => (triangle >> 1) * 4 + (corner && corner + (triangle % 2)),
  },
};

function emptyMesh(of: Mesh['of'], counts: number[]): Mesh {
  let total = 0;
  const starts = counts.map((count) => (total += count) - count);
  const ids = new Float64Array(Math.min(total, MOST_ROWS));
  return {
    of,
    starts,
    ids,
    least: Infinity,
    most: -Infinity,
    corners: 1,
    primitives: new Uint32Array(),
    total,
  };
}

const endOf = (mesh: Mesh, range: number) => Math.min(mesh.ids.length, mesh.starts[range + 1] ?? Infinity);

/** Patches, and modes whose primitives are not known, become points. A quad becomes two triangles. */
export function* assemble(vertices: Vertices): Work<Mesh> {
  const { corners, count, element } = ASSEMBLIES[vertices.mode] ?? list(1);
  const mesh = emptyMesh(
    'elements',
    vertices.ranges.map((range) => range.count),
  );
  const runs: [first: number, length: number][] = [];
  for (const [index, range] of vertices.ranges.entries()) {
    const [start, end] = [mesh.starts[index]!, endOf(mesh, index)];
    let first = start;
    for (let row = start; row < end; row++) {
      const vertex = readVertex(vertices, range, row - start);
      mesh.ids[row] = typeof vertex === 'number' ? vertex : NaN;
      if (typeof vertex === 'number') {
        mesh.least = Math.min(mesh.least, vertex);
        mesh.most = Math.max(mesh.most, vertex);
      } else if (vertex === 'restart') {
        if (count(row - first) > 0) runs.push([first, row - first]);
        first = row + 1;
      }
      if (row % WORK_PER_YIELD === 0) yield;
    }
    if (count(end - first) > 0) runs.push([first, end - first]);
  }

  const primitives = new Uint32Array(corners * runs.reduce((sum, [, length]) => sum + count(length), 0));
  let filled = 0;
  for (const [first, length] of runs) {
    for (let primitive = 0, last = count(length); primitive < last; primitive++) {
      for (let corner = 0; corner < corners; corner++) {
        primitives[filled++] = first + element(primitive, corner, length);
      }
      if (filled % WORK_PER_YIELD === 0) yield;
    }
  }
  return { ...mesh, corners, primitives };
}

/** A point for each instance. */
export function* listInstances({ ranges }: Vertices): Work<Mesh> {
  const mesh = emptyMesh(
    'instances',
    ranges.map((range) => range.instances),
  );
  const primitives = new Uint32Array(mesh.ids.length);
  for (const [index, start] of mesh.starts.entries()) {
    for (let row = start, end = endOf(mesh, index); row < end; row++) {
      mesh.ids[row] = row - start;
      primitives[row] = row;
      if (row % WORK_PER_YIELD === 0) yield;
    }
  }
  return { ...mesh, primitives };
}

/** The mesh must be of instances if the attribute is, and of elements if not. */
export function* decode(vertices: Vertices, mesh: Mesh, attribute: Attribute): Work<Values> {
  const width = Math.min(4, attribute.components);
  const buffer = vertices.buffers.get(attribute.buffer);
  const numbers = new Float32Array(mesh.ids.length * width).fill(NaN);
  const [least, most] = [Array<number>(width).fill(Infinity), Array<number>(width).fill(-Infinity)];
  const values: Values = { width, numbers, least, most, read: 0, notFinite: 0, pastEnd: 0, notKept: 0 };
  const vector: number[] = [];
  for (const [index, range] of vertices.ranges.entries()) {
    for (let row = mesh.starts[index]!, end = endOf(mesh, index); row < end; row++) {
      if (row % WORK_PER_YIELD === 0) yield;
      const id = mesh.ids[row]!;
      if (Number.isNaN(id)) continue;
      const item = attribute.divisor ? instanceItem(attribute, range, id) : id;
      const unread = readItem(attribute, buffer, item, vector);
      if (unread) {
        values[unread === 'not kept' ? 'notKept' : 'pastEnd']++;
        continue;
      }
      let finite = true;
      for (let component = 0; component < width; component++) {
        const value = (numbers[row * width + component] = vector[component]!);
        if (!Number.isFinite(value)) finite = false;
        else {
          if (value < least[component]!) least[component] = value;
          if (value > most[component]!) most[component] = value;
        }
      }
      values.read++;
      if (!finite) values.notFinite++;
    }
  }
  return values;
}

/** Null if the place lies past the rows that the mesh holds. */
export function rowAt(mesh: Mesh, place: Place): number | null {
  const row = mesh.starts[place.range]! + (mesh.of === 'elements' ? place.element : place.instance);
  return row < endOf(mesh, place.range) ? row : null;
}

/** What a row settles of a place. */
export function placeOf(mesh: Mesh, row: number): Partial<Place> {
  const range = mesh.starts.findLastIndex((start) => start <= row);
  return { range, [mesh.of === 'elements' ? 'element' : 'instance']: row - mesh.starts[range]! };
}

/** The rows of the last primitive that has `row` as a corner: in a strip, the one it begins. Empty if there is none. */
export function primitiveWith({ primitives, corners }: Mesh, row: number): number[] {
  const at = primitives.lastIndexOf(row);
  const first = at - (at % corners);
  return at < 0 ? [] : [...primitives.subarray(first, first + corners)];
}
