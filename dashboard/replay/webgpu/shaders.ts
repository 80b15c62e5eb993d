// A step's shaders with the user's edits, and the pipelines that are made from them.
import { Refusal, type CompileError, type Recipe } from '../backend';
import { editsProgram, NO_EDITS, shaderSource, type Edits } from '../edits';
import { gist, type Gpu } from './gpu';
import { within, type FixedState, type StepState } from './step-state';
import { attributeOf, Outline } from './wgsl';

/** Each edit makes more of both. */
const NUDGE_MS = 20;
const MOST_MODULES = 2048;
const MOST_PIPELINES = 4096;
const EXTENSIONS: Partial<Record<string, string>> = {
  f16: 'shader-f16',
  clip_distances: 'clip-distances',
  dual_source_blending: 'dual-source-blending',
  subgroups: 'subgroups',
  primitive_index: 'primitive-index',
};

export type StageName = 'vertex' | 'fragment' | 'compute';

export interface Stage {
  outline: Outline;
  entryPoint?: string;
  constants: Record<string, number>;
  /** An index into the program's shaders. Absent for one of replay's own. */
  shader?: number;
}

export type Stages = Partial<Record<StageName, Stage>>;

/** The program cannot be drawn with. */
export class ProgramRefusal extends Refusal {
  constructor(
    readonly errors: CompileError[],
    sentence?: string,
  ) {
    const { line, message } = errors[0]!;
    super(
      sentence ??
        `${line ? `Its WGSL does not compile, at line ${line}` : 'WebGPU refused its pipeline'}: ${message}`,
    );
  }
}

export interface PipelineRequest {
  stages: Stages;
  /** Absent for a dispatch. */
  fixed?: FixedState;
  buffers: GPUVertexBufferLayout[];
  groups: GPUBindGroupLayoutEntry[][];
  immediateSize: number;
}

export interface Pipeline {
  pipeline: GPURenderPipeline | GPUComputePipeline;
  groups: GPUBindGroupLayout[];
}

function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value, most = Infinity): Value {
  if (!known.has(key)) {
    if (known.size >= most) known.delete(known.keys().next().value!);
    known.set(key, make());
  }
  return known.get(key)!;
}

/** An edit may have taken an override away, and a pipeline must not then give it a value. */
function declaredConstants(outline: Outline, given: object): Record<string, number> {
  const entries = Object.entries(given);
  const overrides = entries.length
    ? [...outline.declarations.values()].filter((one) => one.keyword === 'override')
    : [];
  const keys = overrides.map((one) => {
    const id = attributeOf(one, 'id');
    return id ? `${outline.numberOf(id.values)}` : one.name;
  });
  const declared = entries.filter(([key]) => keys.includes(key) || keys.includes('NaN'));
  return Object.fromEntries(declared.map(([key, value]) => [key, Number(value)]));
}

export class Shaders {
  private readonly outlines = new Map<string, Outline>();
  private readonly sources = new WeakMap<Edits, Map<string, Outline>>();
  private readonly modules = new WeakMap<Outline, { id: number; module: GPUShaderModule }>();
  private readonly pipelines = new Map<string, Promise<Pipeline>>();
  private made = 0;

  constructor(
    private readonly recipe: Recipe,
    private readonly gpu: Gpu,
  ) {}

  outline(code: string): Outline {
    return remembered(this.outlines, code, () => new Outline(code), MOST_MODULES);
  }

  async stagesOf(state: StepState, given: Edits): Promise<Stages> {
    const { model } = this.recipe;
    const { program } = state.draw;
    const edits = editsProgram(given, program) ? given : NO_EDITS;
    const pipeline = state.group('Pipeline');
    const { shaders = [] } = model.item('programs', program) ?? {};
    const { missing } = model.item('geometries', state.draw.geometry) ?? {};
    if (!program) throw new Refusal(missing ?? 'No pipeline was set for it.');
    if (!pipeline.layout)
      throw new Refusal('Its pipeline was made before the agent was attached, so it is unknown.');
    const sources = this.sources.get(edits) ?? new Map<string, Outline>();
    this.sources.set(edits, sources);
    const stages: Stages = {};
    for (const [shader, { stage, blob }] of shaders.entries()) {
      if (!model.hasBlob(blob)) throw new Refusal(`Its ${stage} shader did not fit in the capture's budget.`);
      const key = `${program} ${shader}`;
      if (!sources.has(key))
        sources.set(key, this.outline(await shaderSource(this.recipe, edits, program, shader)));
      const outline = sources.get(key)!;
      const constants = declaredConstants(outline, within(pipeline, `${stage}.constants.`));
      stages[stage as StageName] = {
        outline,
        entryPoint: pipeline[`${stage}.entryPoint`],
        constants,
        shader,
      };
    }
    const coloured = pipeline['fragment.entryPoint'] ?? Object.keys(state.group('Colour targets'))[0];
    if (!(stages.vertex ?? stages.compute) || (coloured && !stages.fragment))
      throw new Refusal('One of its shaders was made before the agent was attached, so its WGSL is unknown.');
    return stages;
  }

  /** Rejects with a `ProgramRefusal`, unless a feature is lacking. */
  pipeline(request: PipelineRequest): Promise<Pipeline> {
    const key = JSON.stringify(request, (_, value) =>
      value instanceof Outline ? this.module(value).id : value,
    );
    return remembered(this.pipelines, key, () => this.make(request), MOST_PIPELINES);
  }

  /** With the lines of the source as it was given. */
  async errorsOf(stages: Stages): Promise<CompileError[]> {
    const errors: CompileError[] = [];
    for (const [name, { outline, shader = null }] of Object.entries(stages)) {
      outline.tokens.forEach(({ text }, at) => {
        for (
          let next = at + 1;
          text === 'enable' && /^[\w,]+$/.test(outline.tokens[next]?.text ?? '');
          next++
        )
          this.gpu.require(EXTENSIONS[outline.tokens[next]!.text], `Its ${name} shader`);
      });
      const { messages } = await this.compilationInfo(outline);
      for (const { type, lineNum, offset, message } of messages) {
        // WGSL ends a line at more characters than an editor does.
        const line = lineNum ? outline.code.slice(0, offset).split(/\r\n?|\n/).length : null;
        if (type === 'error') errors.push({ shader, line, message });
      }
    }
    return errors;
  }

  /** Chromium compiles in the background, and does not report back on a device that has nothing else to do. */
  private compilationInfo(outline: Outline): Promise<GPUCompilationInfo> {
    const { queue } = this.gpu.device;
    const nudging = setInterval(() => void queue.onSubmittedWorkDone().catch(() => null), NUDGE_MS);
    return this.module(outline)
      .module.getCompilationInfo()
      .finally(() => clearInterval(nudging));
  }

  private module(outline: Outline): { id: number; module: GPUShaderModule } {
    if (!this.modules.has(outline)) {
      const { device } = this.gpu;
      // Its errors are asked for when a pipeline fails, with their lines.
      device.pushErrorScope('validation');
      this.modules.set(outline, {
        id: this.made++,
        module: device.createShaderModule({ code: outline.code }),
      });
      device.popErrorScope().catch(() => null);
    }
    return this.modules.get(outline)!;
  }

  private async make({
    stages,
    fixed,
    buffers,
    groups: entries,
    immediateSize,
  }: PipelineRequest): Promise<Pipeline> {
    const { gpu } = this;
    const { device } = gpu;
    const stage = ({ outline, entryPoint, constants }: Stage): GPUProgrammableStage => ({
      module: this.module(outline).module,
      entryPoint,
      constants,
    });
    try {
      const { layout, groups } = await gpu.checked('its bindings', () => {
        const groups = entries.map((group) => device.createBindGroupLayout({ entries: group }));
        return { groups, layout: device.createPipelineLayout({ bindGroupLayouts: groups, immediateSize }) };
      });
      if (!fixed)
        return {
          groups,
          pipeline: await device.createComputePipelineAsync({ layout, compute: stage(stages.compute!) }),
        };
      const { targets, ...rest } = fixed;
      const pipeline = await device.createRenderPipelineAsync({
        ...rest,
        layout,
        vertex: { ...stage(stages.vertex!), buffers },
        fragment: stages.fragment && { ...stage(stages.fragment), targets },
      });
      return { groups, pipeline };
    } catch (error) {
      const errors = await this.errorsOf(stages);
      const { message } = error as Error;
      const whole = {
        shader: null,
        line: null,
        message: error instanceof Refusal ? gist(message) : gpu.explain(message),
      };
      throw new ProgramRefusal(errors.length ? errors : [whole]);
    }
  }
}
