// Chooses how a draw's attributes are pictured, and says why a draw has no shape.
import type { CaptureModel } from './capture-model';
import type { Attribute, CaptureDraw, Geometry, Ref } from './capture-types';
import { componentKind } from './components';
import { namesColour, rolesOf, type Vertices } from './geometry';
import { assemble, decode, listInstances, type Mesh, type Values } from './geometry-mesh';
import { boundsOf, type Colouring, type Figure } from './geometry-raster';
import type { Work } from './geometry-work';

/** A card does not fetch more than this for its shape. */
const MOST_SHAPE_BYTES = 128 * 2 ** 20;

const NO_SHAPE: Record<Exclude<CaptureDraw['kind'], 'Draw'>, string> = {
  Clear: 'a clear has no vertices',
  Dispatch: 'compute has no vertices',
  Transfer: 'a copy has no vertices',
  Mipmaps: 'mipmaps have no vertices',
};

export interface Decoded {
  vertices: Vertices;
  elements: Mesh;
  instances: Mesh | null;
  /** By attribute. Null for a constant. */
  values: (Values | null)[];
}

/** Indices into the attributes: which one places the points, and which one colours them. */
export interface Plotting {
  position: number;
  colour: number | null;
}

export const buffersOf = ({ attributes, index_buffer }: Geometry): Ref[] =>
  [...new Set([index_buffer, ...attributes.map(({ buffer }) => buffer)])].filter(Boolean);

/** The geometry with its position alone, which is all that a shape depends on. */
export function shapeGeometry(geometry: Geometry): Geometry {
  const roles = rolesOf(geometry);
  return { ...geometry, attributes: geometry.attributes.filter((_, index) => roles[index] === 'position') };
}

/** A few words for the agent's sentence on why it has no vertices. "Not kept" is the budget's alone. */
function shortReason(missing: string | undefined): string {
  if (!missing || /budget/i.test(missing)) return 'vertices not kept';
  if (/display list/i.test(missing)) return 'display list';
  return /glBegin|immediate/i.test(missing) ? 'immediate mode' : 'vertices not readable';
}

/** A few words, if that can be told without reading its vertices. */
export function whyNoShape(model: CaptureModel, index: number): string | null {
  const draw = model.frame.draws[index]!;
  if (draw.kind !== 'Draw') return NO_SHAPE[draw.kind];
  if (draw.vertices === 0) return 'no vertices';
  const geometry = model.item('geometries', draw.geometry);
  if (!geometry) return 'vertices not supplied';
  if (draw.ranges.length === 0) return shortReason(geometry.missing);
  const shape = shapeGeometry(geometry);
  if (shape.attributes.length === 0)
    return geometry.missing ? shortReason(geometry.missing) : 'shaped by its shader';
  const blobs = buffersOf(shape).map((buffer) => model.item('buffers', buffer)?.blob ?? 0);
  if (!blobs.every((blob) => model.hasBlob(blob))) return 'vertices not kept';
  const bytes = blobs.reduce((sum, blob) => sum + model.item('blobs', blob)!.size, 0);
  return bytes > MOST_SHAPE_BYTES ? 'too large to preview' : null;
}

export function* decodeAll(vertices: Vertices): Work<Decoded> {
  const { attributes } = vertices.geometry;
  const elements = yield* assemble(vertices);
  const instances = attributes.some(({ divisor }) => divisor) ? yield* listInstances(vertices) : null;
  const values: Decoded['values'] = [];
  for (const attribute of attributes) {
    const mesh = attribute.divisor ? instances! : elements;
    values.push(attribute.buffer ? yield* decode(vertices, mesh, attribute) : null);
  }
  return { vertices, elements, instances, values };
}

/** The one named for a place, or a matrix's last column, or else the first that could be one. -1 if none. */
function instancePosition(attributes: Attribute[]): number {
  const first = (test: (name: string) => boolean) =>
    attributes.findIndex(
      ({ buffer, divisor, components, name = '' }) => buffer && divisor && components >= 2 && test(name),
    );
  const candidates = [
    first((name) => /pos|offset|transl|place|cent(er|re)|origin/i.test(name)),
    first((name) => /3\W?$/.test(name)),
    first((name) => !namesColour(name)),
  ];
  return candidates.find((index) => index >= 0) ?? -1;
}

/** What shows an attribute best, with a caption. Null for a constant. */
export function plottingOf(geometry: Geometry, index: number): (Plotting & { caption: string }) | null {
  const roles = rolesOf(geometry);
  const role = roles[index];
  if (!role || role === 'constant') return null;
  const position = role === 'instance' ? instancePosition(geometry.attributes) : roles.indexOf('position');
  const alone = (caption: string) => ({ position: index, colour: null, caption });
  if (role === 'uv') return alone('UVs in their plane');
  if (position < 0) return alone('its values as points');
  if (position === index) return alone(role === 'instance' ? 'instance positions' : 'the shape');
  return {
    position,
    colour: index,
    caption: `${role === 'instance' ? 'instances' : 'the shape'} coloured by it`,
  };
}

/** Colours show as they are and directions as in a normal map. Anything else is spread over its range. */
function colouringOf(attribute: Attribute, direction: boolean, values: Values): Colouring {
  const within = (low: number, high: number) =>
    values.least.every((least) => least >= low) && values.most.every((most) => most <= high);
  const fixed = (low: number, high: number) => ({ values, least: [low, low, low], most: [high, high, high] });
  if (direction && within(-1.01, 1.01)) return fixed(-1, 1);
  if (namesColour(attribute.name) && within(0, 1)) return fixed(0, 1);
  const bytes = componentKind(attribute.component) === 'integer' && within(0, 255);
  if (namesColour(attribute.name) && bytes) return fixed(0, 255);
  return { values, least: values.least, most: values.most };
}

/** A few words where there is nothing to picture. */
export function figureOf(decoded: Decoded, { position, colour }: Plotting): Figure | string {
  const { geometry } = decoded.vertices;
  const positions = decoded.values[position];
  if (!positions) return 'shaped by its shader';
  const { divisor } = geometry.attributes[position]!;
  const mesh = divisor ? decoded.instances! : decoded.elements;
  if (mesh.total === 0) return `no ${divisor ? 'instances' : 'vertices'}`;
  const bounds = boundsOf(positions);
  if (!bounds)
    return positions.notKept
      ? 'vertices not kept'
      : positions.read
        ? 'no finite position'
        : 'nothing to read';
  if (mesh.primitives.length === 0) return 'too few vertices';

  const roles = rolesOf(geometry);
  if (roles[position] === 'uv') {
    // The unit square stays in view, so that an island shows where in its texture it lies.
    for (const axis of [0, 1]) {
      bounds.least[axis] = Math.min(0, bounds.least[axis]!);
      bounds.most[axis] = Math.max(1, bounds.most[axis]!);
    }
  }
  const [attribute, values] = [geometry.attributes[colour ?? -1], decoded.values[colour ?? -1]];
  const colouring =
    attribute && values && !attribute.divisor === !divisor
      ? colouringOf(attribute, roles[colour!] === 'direction', values)
      : undefined;
  return { mesh, positions, bounds, colouring, wire: roles[position] === 'uv' };
}
