// Compiles and links a capture's programs, as they are or changed for a tool, and tells what they read.
import type { Ref } from '../../client/capture-types';
import { Refusal, type CompileError, type Recipe } from '../backend';
import { translate } from '../desktop-glsl';
import { editsKey, editsProgram, shaderSource, type Edits } from '../edits';
import type { Store } from '../store';
import { declaredOutputs, isModern, mentions, needsUpgrade, OWN, tidied, upgraded, type Stage } from './glsl';
import type { Gpu } from './gpu';

const STAGES = ['vertex', 'fragment'] as const;
/** What a program counts for in the store, since WebGL does not tell. */
const PROGRAM_BYTES = 256 * 1024;

export interface Sources extends Record<Stage, string> {
  /** What transform feedback keeps. */
  varyings?: string[];
}

/** A tool's change to a program. Equal keys must mean equal changes. */
export interface Variant {
  key: string;
  change(sources: Sources): Sources;
}

export interface ActiveUniform {
  /** As the capture has it, without a last "[0]". */
  name: string;
  type: number;
  size: number;
  location: WebGLUniformLocation;
}

export interface ActiveBlock {
  name: string;
  bytes: number;
  members: { name: string; offset: number; count: number; arrayStride: number; matrixStride: number }[];
  /** The same for blocks that are laid out alike. */
  layout: number;
}

export interface Linked {
  program: WebGLProgram;
  sources: Sources;
  /** Turns a name of this program's into the capture's. */
  captured(name: string): string;
  uniforms: ActiveUniform[];
  /** Each is bound at its own index. */
  blocks: ActiveBlock[];
  /** By name. A matrix also has each column, as "name[1]". */
  attributes: Map<string, { location: number; type: number }>;
  /** The locations that its fragment shader has an output for. */
  writes: Set<number>;
  hasFlatOutputs: boolean;
  bytes: number;
  destroy(): void;
}

export class ProgramRefusal extends Refusal {
  constructor(readonly errors: CompileError[]) {
    const { shader, line, message } = errors[0]!;
    const what = shader === null ? 'Its program does not link' : 'One of its shaders does not compile';
    super(`${what} in WebGL${line ? `, at line ${line}` : ''}: ${message}`);
  }
}

const withoutIndex = (name: string): string => name.replace(/\[0\]$/, '');

function errorsIn(log: string, shader: number | null): CompileError[] {
  const lines = log.replaceAll(OWN, '').replaceAll('\0', '').trim().split('\n');
  const found = lines.flatMap((text) => {
    const [, line, message] = /^ERROR: (?:-?\d+:(-?\d+|\?): ?)?(.*)/.exec(text) ?? [];
    return message ? [{ shader, line: Number(line) > 0 ? Number(line) : null, message }] : [];
  });
  return found.length ? found : [{ shader, line: null, message: lines.join(' ') || 'WebGL gave no reason.' }];
}

export class Programs {
  private layouts = 0;
  /** Every draw with a program that does not compile would otherwise compile it again. */
  private readonly refusals = new Map<string, ProgramRefusal>();

  constructor(
    private readonly recipe: Recipe,
    private readonly gpu: Gpu,
    private readonly store: Store,
  ) {}

  /** For use within the store's `using`. */
  async get(program: Ref, edits: Edits, variant?: Variant): Promise<Linked> {
    const key = `program ${program} ${editsProgram(edits, program) ? editsKey(edits) : 0}`;
    if (this.refusals.has(key)) throw this.refusals.get(key);
    const own = await this.store
      .get(key, () => this.build(program, edits))
      .catch((error: unknown) => {
        if (error instanceof ProgramRefusal) this.refusals.set(key, error);
        throw error;
      });
    if (!variant) return own;
    return this.store.get(`${key} ${variant.key}`, () =>
      this.link(variant.change(own.sources), [0, 1], own.captured),
    );
  }

  /** The compiler's log. */
  logOf(stage: Stage, source: string): string {
    const shader = this.compile(stage, source);
    const log = this.gpu.gl.getShaderInfoLog(shader) ?? '';
    this.gpu.gl.deleteShader(shader);
    return log;
  }

  /** Where the vertex and the fragment shader are among the program's. */
  private placesOf(program: Ref): number[] {
    const { model } = this.recipe;
    const shaders = model.item('programs', program)?.shaders;
    if (!shaders) throw new Refusal('It draws with no program. WebGL has no fixed functions.');
    for (const { stage, language, blob } of shaders) {
      if (language !== 'glsl') throw new Refusal('Its program was loaded as a binary, which has no source.');
      if (!STAGES.includes(stage as Stage)) throw new Refusal(`It has a ${stage} shader, which WebGL lacks.`);
      if (!model.hasBlob(blob)) throw new Refusal(`The capture did not keep its ${stage} shader.`);
    }
    return STAGES.map((stage) => {
      const places = shaders.flatMap((shader, at) => (shader.stage === stage ? at : []));
      if (places.length > 1)
        throw new Refusal(`It links ${places.length} ${stage} shaders, and WebGL takes one.`);
      if (!places.length)
        throw new Refusal(`The capture has no ${stage} shader for it, and WebGL needs one.`);
      return places[0]!;
    });
  }

  private async build(program: Ref, edits: Edits): Promise<Linked> {
    const places = this.placesOf(program);
    const texts = await Promise.all(places.map((at) => shaderSource(this.recipe, edits, program, at)));
    if (this.recipe.model.capture.api !== 'gl') return this.linkEs(texts, places, new Map());
    const both = await Promise.all(STAGES.map((stage, at) => translate(stage, texts[at]!)));
    const errors = both.flatMap((each, at) =>
      each.errors.map((error) => ({ ...error, shader: places[at]! })),
    );
    if (errors.length) throw new ProgramRefusal(errors);
    const made = both.map(({ source }) => source);
    try {
      return await this.linkEs(made, places, new Map(both.flatMap(({ renamed }) => [...renamed])));
    } catch (error) {
      if (!(error instanceof ProgramRefusal) || made[0] === texts[0]) throw error;
      // Its lines are those of the translation, which the user does not see.
      throw new ProgramRefusal(error.errors.map((each) => ({ ...each, line: null })));
    }
  }

  /** `names` has the capture's name for each that a translation changed. */
  private async linkEs(texts: string[], places: number[], names: Map<string, string>): Promise<Linked> {
    const [vertex, fragment] = STAGES.map((stage, at) => tidied(texts[at]!, stage)) as [string, string];
    const captured = (name: string) =>
      name.replaceAll(OWN, '').replace(/\w+/g, (word) => names.get(word) ?? word);
    if (isModern(vertex) || isModern(fragment)) return this.link({ vertex, fragment }, places, captured);
    // As it is, 1.00 is surest to give the same bits, and allows some things that 3.00 does not.
    if (!needsUpgrade(vertex) && !needsUpgrade(fragment)) {
      try {
        return await this.link({ vertex, fragment }, places, captured);
      } catch (error) {
        if (!(error instanceof ProgramRefusal)) throw error;
      }
    }
    const sources = { vertex: upgraded(vertex, 'vertex'), fragment: upgraded(fragment, 'fragment') };
    return this.link(sources, places, captured);
  }

  private compile(stage: Stage, source: string): WebGLShader {
    const { gl } = this.gpu;
    const shader = gl.createShader(stage === 'vertex' ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)!;
    this.gpu.requireContext();
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    return shader;
  }

  private async link(sources: Sources, places: number[], captured: Linked['captured']): Promise<Linked> {
    const { gpu } = this;
    const { gl } = gpu;
    const shaders = STAGES.map((stage) => this.compile(stage, sources[stage]));
    const program = gl.createProgram();
    for (const shader of shaders) gl.attachShader(program, shader);
    if (sources.varyings) gl.transformFeedbackVaryings(program, sources.varyings, gl.INTERLEAVED_ATTRIBS);
    gl.linkProgram(program);
    const done = gpu.find('COMPLETION_STATUS');
    if (done) await gpu.until(() => gl.getProgramParameter(program, done));
    try {
      if (gl.getProgramParameter(program, gl.LINK_STATUS)) return this.describe(program, sources, captured);
      gpu.requireContext();
      const errors = shaders.flatMap((shader, at) =>
        gl.getShaderParameter(shader, gl.COMPILE_STATUS)
          ? []
          : errorsIn(gl.getShaderInfoLog(shader) ?? '', places[at]!),
      );
      const refusal = new ProgramRefusal(
        errors.length ? errors : errorsIn(gl.getProgramInfoLog(program) ?? '', null),
      );
      gl.deleteProgram(program);
      throw refusal;
    } finally {
      for (const shader of shaders) gl.deleteShader(shader);
    }
  }

  private describe(program: WebGLProgram, sources: Sources, captured: Linked['captured']): Linked {
    const { gl } = this.gpu;
    const each = (count: number) => [...Array(gl.getProgramParameter(program, count)).keys()];
    const uniforms = each(gl.ACTIVE_UNIFORMS).flatMap((index) => {
      const { name, type, size } = gl.getActiveUniform(program, index)!;
      const location = gl.getUniformLocation(program, name);
      return location ? [{ name: withoutIndex(captured(name)), type, size, location }] : [];
    });
    const blocks = each(gl.ACTIVE_UNIFORM_BLOCKS).map((index) => this.blockOf(program, index, captured));
    const attributes: Linked['attributes'] = new Map();
    for (const index of each(gl.ACTIVE_ATTRIBUTES)) {
      const { name, type } = gl.getActiveAttrib(program, index)!;
      const location = name.startsWith('gl_') ? -1 : gl.getAttribLocation(program, name);
      if (location < 0) continue;
      const columns = Number(/MAT(\d)/.exec(this.gpu.nameOf(type))?.[1] ?? 0);
      if (!columns) attributes.set(captured(name), { location, type });
      for (let at = 0; at < columns; at++)
        attributes.set(`${captured(name)}[${at}]`, { location: location + at, type });
    }
    const writes = this.outputsOf(program, sources.fragment);
    const destroy = () => gl.deleteProgram(program);
    return {
      program,
      sources,
      captured,
      uniforms,
      blocks,
      attributes,
      writes,
      hasFlatOutputs: mentions(sources.fragment, 'flat'),
      bytes: PROGRAM_BYTES,
      destroy,
    };
  }

  private blockOf(program: WebGLProgram, index: number, captured: Linked['captured']): ActiveBlock {
    const { gl } = this.gpu;
    gl.uniformBlockBinding(program, index, index);
    const of = (name: number) => gl.getActiveUniformBlockParameter(program, index, name);
    const indices: number[] = [...of(gl.UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES)];
    const [offsets, arrayStrides, matrixStrides] = [
      gl.UNIFORM_OFFSET,
      gl.UNIFORM_ARRAY_STRIDE,
      gl.UNIFORM_MATRIX_STRIDE,
    ].map((name): number[] => gl.getActiveUniforms(program, indices, name));
    const members = indices.map((member, at) => {
      const { name, size } = gl.getActiveUniform(program, member)!;
      const [offset, arrayStride, matrixStride] = [offsets![at]!, arrayStrides![at]!, matrixStrides![at]!];
      return { name: withoutIndex(captured(name)), offset, count: size, arrayStride, matrixStride };
    });
    const bytes = of(gl.UNIFORM_BLOCK_DATA_SIZE);
    const layout = this.gpu.once(JSON.stringify([members, bytes]), () => ++this.layouts);
    return { name: captured(gl.getActiveUniformBlockName(program, index)!), bytes, members, layout };
  }

  /** WebGL does not list them, but gives the location of each name. */
  private outputsOf(program: WebGLProgram, fragment: string): Set<number> {
    if (!isModern(fragment)) return new Set(/\bgl_Frag(Color|Data)\b/.test(fragment) ? [0] : []);
    const elements = [...Array(this.gpu.limit('MAX_DRAW_BUFFERS')).keys()];
    const names = declaredOutputs(fragment).flatMap(({ name, isArray }) =>
      isArray ? elements.map((at) => `${name}[${at}]`) : name,
    );
    return new Set(names.map((name) => this.gpu.gl.getFragDataLocation(program, name)));
  }
}
