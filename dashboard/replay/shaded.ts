// A draw's vertices as its vertex shader leaves them, with the primitives that its indices make of them.
import type { Geometry } from '../client/capture-types';
import type { BufferBytes, Vertices } from '../client/geometry';
import { assemble, MOST_ROWS, type Mesh } from '../client/geometry-mesh';
import { inSlices } from '../client/geometry-work';
import { formatCount } from '../client/format';
import { Refusal, type Recipe, type ShadedVertices, type WantedVertices } from './backend';
import { NO_EDITS } from './edits';
import type { Asking, Session } from './session';

const NO_GEOMETRY: Geometry = { attributes: [], index_buffer: 0, index_bytes: 0, restart_index: -1 };

/** The outputs hold the vertices from `mesh.least` to `mesh.most`. */
export interface Shaded extends ShadedVertices {
  /** Of one range, so a row is an element. */
  mesh: Mesh;
}

/** The elements of one range of a draw. */
export async function meshOf(
  recipe: Recipe,
  step: number,
  range: number,
  signal: AbortSignal,
): Promise<Mesh> {
  const { model } = recipe;
  const draw = model.frame.draws[step]!;
  const geometry = model.item('geometries', draw.geometry) ?? NO_GEOMETRY;
  if (!draw.ranges[range]) throw new Refusal(geometry.missing ?? 'Which vertices it drew is not known.');
  const buffers = new Map<number, BufferBytes>();
  const indices = model.item('buffers', geometry.index_buffer);
  if (indices) {
    if (!model.hasBlob(indices.blob)) throw new Refusal('The capture did not keep its indices.');
    buffers.set(geometry.index_buffer, { ...indices, view: new DataView(await recipe.blob(indices.blob)) });
  }
  const vertices: Vertices = { mode: draw.mode, geometry, ranges: [draw.ranges[range]], buffers };
  const mesh = await inSlices(assemble(vertices), signal);
  if (mesh.most - mesh.least >= MOST_ROWS)
    throw new Refusal(`Its indices span more than ${formatCount(MOST_ROWS)} vertices.`);
  return mesh;
}

export function shadeMesh(
  session: Session,
  step: number,
  { least, most }: Mesh,
  wanted: Omit<WantedVertices, 'first' | 'count'>,
  { edits = NO_EDITS, signal }: Asking,
): Promise<ShadedVertices> {
  return session.turn(async (cursor, stop) => {
    const run = await cursor.within(session.model.passOf(step), edits, stop);
    return run.vertices(step, { ...wanted, first: least, count: most - least + 1 });
  }, signal);
}

export async function shaded(
  session: Session,
  step: number,
  { range, instance }: { range: number; instance: number },
  asking: Asking = {},
): Promise<Shaded> {
  const mesh = await meshOf(session.recipe, step, range, asking.signal ?? new AbortController().signal);
  if (mesh.least > mesh.most) throw new Refusal('It has no vertices here.');
  const wanted = { range, firstInstance: instance, instances: 1, positionOnly: false };
  return { mesh, ...(await shadeMesh(session, step, mesh, wanted, asking)) };
}
