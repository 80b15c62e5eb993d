// What a graphics API must do so that the replay tools work on it. The tools are written once, over this.
//
// A step is an index into `frame.draws`, and an output one into its pass's `outputs`. Texels and areas count
// from the top left of the full-size picture, however it is stored. The engine makes one call at a time and
// keeps one `PassRun` open at a time, so a backend needs no locks. To carry edits into later passes, the engine
// adds pictures and textures to the model, and changes a step's `inputs` between one run and the next.
import type { CaptureModel } from '../client/capture-model';
import type { Ref, Texture } from '../client/capture-types';
import type { Texel } from '../client/picture-address';
import type { Size, Texels } from '../client/picture-texels';
import type { Edits } from './edits';

/** A capture and its bytes, which are shared and must not be written to. Both loaders keep what they fetch. */
export interface Recipe {
  model: CaptureModel;
  /** Both reject with a `Refusal` if the bytes were not kept. Ask `model.hasBlob` first to give a better reason. */
  blob(blob: Ref): Promise<ArrayBuffer>;
  picture(picture: Ref): Promise<Texels>;
}

/** A texture that the engine added to the model. */
export interface CarriedTexture extends Texture {
  /** The program made its later levels from the first, which edits changed. The backend makes them again. */
  staleLevels?: boolean;
}

/** Why something cannot be replayed, as a sentence for the user. Any call may throw one, and the backend lives on. */
export class Refusal extends Error {}

export type Area = Texel & Size;

/** `dashboard/replay/API/index.ts` exports one as `open`. It makes a context or device of its own, or refuses. */
export type OpenBackend = (recipe: Recipe, limits: { cacheBytes: number }) => Promise<Backend>;

export interface Timer {
  /** The GPU's own timer queries, or the page's clock around work that is waited for. */
  kind: 'gpu' | 'clock';
  /** The smallest difference that it can show; null if that is not known. */
  stepNs: number | null;
}

export interface CompileError {
  /** An index into the program's `shaders`; null for an error of the whole program, as in linking. */
  shader: number | null;
  /** Of the source as the user sees it, from 1, whatever `#line` says or the backend put before it. */
  line: number | null;
  message: string;
}

export interface Backend {
  /** As the browser names it. */
  readonly gpu: string;
  readonly timer: Timer;
  /** Resolves with a sentence when the context or device is lost. The engine then abandons the call under way. */
  readonly lost: Promise<string>;
  /** Draws these four bytes into an RGBA8 texel with a shader, and reads it back. */
  drawKnownPixel(rgba: readonly number[]): Promise<number[]>;
  start(from: Start): Promise<PassRun>;
  /** Compiles the step's program with the edits. Empty if it can be drawn with. */
  compile(step: number, edits: Edits): Promise<CompileError[]>;
  /** Frees everything, and the context or device. It may come during a call, or after a loss. */
  close(): void;
}

export interface Start {
  pass: number;
  /** The first step to run: the pass's first, unless the engine is carrying on past a refused one. */
  step: number;
  /** What each output holds before that step, at full size: usually its `before`. With 0 it holds zeros. */
  pictures: Ref[];
  /** Read sources and blocks through edits.ts. One object stands for one set of edits, so it can key a cache. */
  edits: Edits;
}

/** A pass's outputs, part of the way through it. Only `advance` changes them, and `time` spoils them. */
export interface PassRun {
  /** The first step that has not run. */
  readonly next: number;
  /**
   * Runs the steps from `next` up to and including `step`, of any kind. If one is refused, or `signal` is aborted
   * between two, it throws with `next` at the step that did not run, and the outputs stay good.
   */
  advance(step: number, signal: AbortSignal): Promise<void>;
  /**
   * With the component, channels and row order of the capture's own pictures of that output, and resolved as they
   * are. It is the size of `area`, or else full size. Null if the output has no texels, as a buffer has none.
   */
  read(output: number, area?: Area): Promise<Texels | null>;
  count(steps: readonly number[], counting: Counting): Promise<Counts>;
  /** Tries the step `next`, which is a draw, at one texel against the outputs as they are now. */
  probe(texel: Texel, tests: Tests): Promise<Probed>;
  /** Runs the vertex shader of any draw of the pass. */
  vertices(step: number, wanted: WantedVertices): Promise<ShadedVertices>;
  /**
   * Times the step `next`, which is a draw, with depth and stencil writes off. It gives the nanoseconds of each
   * timing's repeats together, or null for a reading that the timer disowned. It may be called again and again,
   * but colours are spoiled, so the engine asks nothing else of the run afterwards.
   */
  time(timings: readonly Timing[]): Promise<(number | null)[]>;
  close(): void;
}

/** Counts at texel centres, with each draw's viewport and clipping, but no depth or stencil test and no discard. */
export interface Counting {
  /** With 'draw', a draw counts once at a texel however many fragments it has there. A stencil test does that. */
  each: 'fragment' | 'draw';
  /** Whether the draws' own culling and scissors apply. */
  culling: boolean;
  scissor: boolean;
  /** All of the outputs if absent. */
  area?: Area;
}

/** The sum over the steps, which are any draws of the pass. It is exact to 2,048 at least. The top row is first. */
export interface Counts extends Size {
  values: Uint32Array;
  /** Where counting stops, if it is within reach. A texel with this count may have more. */
  ceiling?: number;
}

/** Adding 1 to a half float changes nothing from here on. */
export const HALF_CEILING = 2048;

/** True leaves a test as the draw has it, and false turns it off. */
export interface Tests {
  scissor: boolean;
  culling: boolean;
  discard: boolean;
  stencil: boolean;
  depth: boolean;
}

export interface Probed {
  /** Whether any fragment got through. */
  passed: boolean;
  /**
   * For each output, what the last fragment to get through brought: the shader's own colour, not blended, masked,
   * clamped or encoded, or the fragment's depth. Null for stencil, if none passed, or where it cannot be told.
   */
  values: (number[] | null)[];
}

export interface WantedVertices {
  /** An index into the draw's `ranges`, for its draw ID and base instance. */
  range: number;
  /** Vertex numbers, with the base vertex added. The engine follows the indices itself. */
  first: number;
  count: number;
  /** From 0, without the base instance. */
  firstInstance: number;
  instances: number;
  /** The other outputs may be left out. */
  positionOnly: boolean;
}

export interface VertexOutput {
  name: string;
  components: number;
  /** `components` numbers for each vertex of the first instance, then for each of the next. */
  values: Float32Array | Int32Array | Uint32Array;
}

export interface ShadedVertices {
  /** The first is the clip-space position, of four floats. */
  outputs: VertexOutput[];
  /** Clip space's near plane is at z = nearZ × w. */
  nearZ: -1 | 0;
  /** The draw's viewport. x = -w is its left edge, and y = w its top one. */
  viewport: Area;
}

export interface Timing {
  /** The step itself, or a triangle over all of the outputs whose shader costs the same at every texel. */
  what: 'draw' | 'uniform';
  repeats: number;
  /** The step's own scissor still applies to it. With no width or height, only its vertices cost anything. */
  scissor: Area;
  /** Opaque outputs are added to, where their formats allow, so that a tile GPU cannot skip all but the last repeat. */
  blended?: boolean;
}
