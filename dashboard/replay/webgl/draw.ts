// Gathers all that a draw needs, so that it can then be issued without waiting.
import type { Geometry } from '../../client/capture-types';
import { Refusal } from '../backend';
import { editsProgram, type Edits } from '../edits';
import { loadAttributes } from './attributes';
import { isFromPage, settingsOf, type Bench } from './bench';
import { followedBy } from './glsl';
import type { Outputs, Routes } from './outputs';
import type { Linked, Variant } from './programs';
import { loadRanges } from './ranges';
import type { Settings } from './settings';
import { requireDrawable, requireLineWidth, setBlend, setMasks, setRasterizer, setTests } from './state';
import { loadUniforms } from './uniforms';

/** A step's program with its inputs. */
export interface Shading {
  settings: Settings;
  geometry: Geometry;
  linked: Linked;
  /** Uses the program, with its uniforms and textures. */
  use(): void;
  point(baseInstance: number, firstInstance: number): void;
}

export interface Draw extends Shading {
  /** Into the bound framebuffer, with the state that is set. */
  issue(repeats?: number): void;
}

/** Desktop GL takes the size of points from its state, unless told otherwise. WebGL has only the shader's. */
function sizingPoints(settings: Settings, variant?: Variant): Variant | undefined {
  const size = settings.number('POINT_SIZE', NaN);
  if (!Number.isFinite(size) || settings.on('PROGRAM_POINT_SIZE')) return variant;
  return {
    key: `points of ${size} ${variant?.key}`,
    change(sources) {
      const sized = { ...sources, vertex: followedBy(sources.vertex, `gl_PointSize = float(${size});`) };
      return variant?.change(sized) ?? sized;
    },
  };
}

export async function loadShading(
  bench: Bench,
  step: number,
  edits: Edits,
  variant?: Variant,
): Promise<Shading> {
  const { model } = bench.recipe;
  const draw = model.frame.draws[step]!;
  if (draw.kind !== 'Draw') throw new Refusal('This step is not a draw.');
  const settings = settingsOf(bench.recipe, draw.state);
  const geometry = model.item('geometries', draw.geometry);
  if (geometry?.missing && (draw.program || isFromPage(bench.recipe)))
    throw new Refusal(`The capture lacks its vertices. ${geometry.missing}`);
  const changed = draw.mode === 'Points' ? sizingPoints(settings, variant) : variant;
  const linked = await bench.programs.get(draw.program, edits, changed);
  if (!geometry) throw new Refusal('The capture has only its call, and not its vertices.');
  const [use, point] = await Promise.all([
    loadUniforms(bench, linked, step, edits),
    loadAttributes(bench, linked, geometry),
  ]);
  return { settings, geometry, linked, use, point };
}

export async function loadDraw(bench: Bench, step: number, edits: Edits, variant?: Variant): Promise<Draw> {
  const { recipe, gpu } = bench;
  const { mode } = recipe.model.frame.draws[step]!;
  const shading = await loadShading(bench, step, edits, variant);
  requireDrawable(shading.settings, mode);
  if (mode.startsWith('Line')) {
    const range = settingsOf(recipe, recipe.model.frame.device).numbers('ALIASED_LINE_WIDTH_RANGE');
    requireLineWidth(gpu, shading.settings, range?.[1] ?? Infinity);
  }
  const draw = await loadRanges(bench, step, shading.geometry);
  const issue = (repeats?: number) => {
    shading.use();
    draw((baseInstance) => shading.point(baseInstance, 0), repeats);
  };
  return { ...shading, issue };
}

/** WebGL refuses a draw with a colour output that its shader does not write. Native GL leaves that undefined. */
export const writtenRoutes = (outputs: Outputs, { settings, linked }: Shading): Routes =>
  outputs.routes(settings).map((plane, location) => (linked.writes.has(location) ? plane : undefined));

/** Binds the pass's outputs, and sets all of the draw's state. */
export function setUp(
  { gpu, recipe }: Bench,
  outputs: Outputs,
  draw: Draw,
  step: number,
  edits: Edits,
): Routes {
  const { settings } = draw;
  const asCaptured = isFromPage(recipe) && !editsProgram(edits, recipe.model.frame.draws[step]!.program);
  const routes = asCaptured ? outputs.routes(settings) : writtenRoutes(outputs, draw);
  outputs.framebuffer(routes).bind();
  setRasterizer(gpu, draw, outputs);
  setTests(gpu, settings, outputs);
  setBlend(gpu, settings, routes);
  setMasks(gpu, settings, routes);
  return routes;
}
