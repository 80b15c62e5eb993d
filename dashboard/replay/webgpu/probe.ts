// Tries a draw at one texel, and finds what its fragment shader brought there.
//
// The draw is made with its own viewport and samples, under a scissor of that texel, against a copy of the depth
// and stencil. Its shader is rewritten to store the bits of one result, so it is made once for each colour and
// once for the depth. That last one also stores the probe's number, by which the samples that it reached are
// known without a clear.
import type { Texel } from '../../client/picture-address';
import { contains } from '../../client/picture-texels';
import { Refusal, type Probed, type Tests } from '../backend';
import { ARRAYS } from './formats';
import type { Gpu } from './gpu';
import { copyWhole, keeping, textureLike } from './planes';
import { loadDraw } from './program';
import type { Run } from './run';
import { overlap, setScissor, whole, type FixedState, type StepState } from './step-state';
import { freeBinding, showingFragments, type Value } from './wgsl-rewrite';

const NO_FRAGMENT_SHADER = '@fragment fn nothing() {}';
const HALVES = 'rgba16uint';
const MOST_SAMPLES = 4;
/** Of one result, for all samples. It is also the alignment of a storage binding. */
const RESULT_BYTES = 256;

function withTests({ primitive, depthStencil: own, multisample }: FixedState, tests: Tests): FixedState {
  const depthStencil = own && { ...own };
  if (depthStencil && !tests.depth) depthStencil.depthCompare = 'always';
  if (depthStencil && !tests.stencil) depthStencil.stencilFront = depthStencil.stencilBack = {};
  const alphaToCoverageEnabled = tests.discard && multisample.alphaToCoverageEnabled;
  return {
    primitive: tests.culling ? primitive : { ...primitive, cullMode: 'none' },
    depthStencil,
    multisample: { ...multisample, alphaToCoverageEnabled },
    targets: [
      alphaToCoverageEnabled ? { format: 'rgba8unorm' } : null,
      { format: HALVES },
      { format: HALVES },
    ],
  };
}

function writesTests({ depthStencil }: FixedState): boolean {
  const { depthWriteEnabled, stencilFront = {}, stencilBack = {} } = depthStencil ?? {};
  const changes = ({ failOp, depthFailOp, passOp }: GPUStencilFaceState): boolean =>
    [failOp, depthFailOp, passOp].some((op = 'keep') => op !== 'keep');
  return depthWriteEnabled || changes(stencilFront) || changes(stencilBack);
}

/** Joins the halves of each sample of the texel. */
function gatherer({ device }: Gpu, samples: number): GPUComputePipeline {
  const type = `texture_${samples > 1 ? 'multisampled_' : ''}2d<u32>`;
  const code = `@group(0) @binding(0) var low: ${type};
    @group(0) @binding(1) var high: ${type};
    @group(0) @binding(2) var<uniform> texel: vec2u;
    @group(0) @binding(3) var<storage, read_write> bits: array<vec4u, ${MOST_SAMPLES}>;
    @compute @workgroup_size(${samples}) fn gather(@builtin(local_invocation_index) index: u32) {
      bits[index] = textureLoad(low, texel, index) | (textureLoad(high, texel, index) << vec4u(16));
    }`;
  return device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
}

export class Prober {
  private probes = 0;
  private readonly textures = new Map<string, GPUTexture>();

  constructor(private readonly run: Run) {}

  async probe(state: StepState, texel: Texel, tests: Tests): Promise<Probed> {
    const { bench, outputs, edits } = this.run;
    const { gpu, shaders } = bench;
    const { size, samples } = outputs;
    if (!contains(size, texel)) throw new Refusal('That texel is outside the picture.');
    const { vertex, fragment } = await shaders.stagesOf(state, edits);
    const outline = fragment?.outline ?? shaders.outline(NO_FRAGMENT_SHADER);
    const entry = outline.entryPoint('fragment', fragment?.entryPoint);
    if (!entry) throw new Refusal('The entry point of its fragment shader could not be found in the WGSL.');
    const asked = freeBinding([vertex!.outline, outline]);
    const { code, entryPoint, results } = showingFragments(outline, entry, asked, tests.discard);
    const stages = {
      vertex,
      fragment: { constants: {}, ...fragment, outline: shaders.outline(code), entryPoint },
    };
    const fixed = withTests(state.fixed(), tests);
    const drawer = await loadDraw(bench, outputs, state, edits, { stages, fixed, asked });
    const scissor = overlap(
      { ...texel, width: 1, height: 1 },
      tests.scissor ? state.area('scissor', size) : whole(size),
    );
    const number = ++this.probes;

    const bytes = RESULT_BYTES * (results.length + 1);
    const words = await gpu.fetch('the probe of a texel', bytes, (encoder, into, borrow) => {
      const { device } = gpu;
      const views = fixed.targets.map(
        (target, slot) => target && this.target(slot, target.format).createView(),
      );
      const gathered = borrow(
        device.createBuffer({ size: bytes, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC }),
      );
      const place = borrow(gpu.buffer(GPUBufferUsage.UNIFORM, Uint32Array.of(texel.x, texel.y).buffer));
      const pipeline = gpu.once(`gather ${samples}`, () => gatherer(gpu, samples));
      for (let choice = 0; choice <= results.length; choice++) {
        const pass = encoder.beginRenderPass({
          colorAttachments: views.map((view) => view && { view, loadOp: 'load', storeOp: 'store' }),
          depthStencilAttachment: this.depthFor(encoder, fixed),
        });
        setScissor(pass, scissor);
        drawer(pass, { storage: this.run.storage.scratch(borrow), borrow, asked: [choice, number, 0, 0] })();
        pass.end();
        const result = { buffer: gathered, offset: RESULT_BYTES * choice, size: RESULT_BYTES };
        const entries = [views[1]!, views[2]!, { buffer: place }, result].map((resource, binding) => ({
          binding,
          resource,
        }));
        const gathering = encoder.beginComputePass();
        gathering.setPipeline(pipeline);
        gathering.setBindGroup(
          0,
          device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
        );
        gathering.dispatchWorkgroups(1);
        gathering.end();
      }
      encoder.copyBufferToBuffer(gathered, 0, into, 0, bytes);
    });
    return this.interpret(state, words, results, number);
  }

  close(): void {
    for (const texture of this.textures.values()) texture.destroy();
  }

  /** Of several samples, the first that was reached speaks for the texel. */
  private interpret(state: StepState, words: ArrayBuffer, colours: Value[], number: number): Probed {
    const { model } = state;
    const read = (
      choice: number,
      sample: number,
      { scalar, components }: Pick<Value, 'scalar' | 'components'>,
    ): number[] => [...new ARRAYS[scalar](words, RESULT_BYTES * choice + 16 * sample, components)];
    const sample = Array.from({ length: this.run.outputs.samples }, (_, index) => index).find(
      (index) => read(colours.length, index, { scalar: 'u32', components: 2 })[1] === number,
    );
    const values = model.frame.passes[model.passOf(state.step)]!.outputs.map(({ slot, aspect }) => {
      if (sample === undefined || aspect === 'Stencil') return null;
      if (aspect === 'Depth') return read(colours.length, sample, { scalar: 'f32', components: 1 });
      const choice = colours.findIndex(({ location }) => location === slot);
      return choice < 0 ? null : read(choice, sample, colours[choice]!);
    });
    return { passed: sample !== undefined, values };
  }

  private kept(key: string, make: () => GPUTexture): GPUTexture {
    if (!this.textures.has(key)) this.textures.set(key, make());
    return this.textures.get(key)!;
  }

  private target(slot: number, format: GPUTextureFormat): GPUTexture {
    const { size, samples } = this.run.outputs;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
    return this.kept(`${slot}`, () =>
      this.run.bench.gpu.device.createTexture({ size, format, sampleCount: samples, usage }),
    );
  }

  private depthFor(
    encoder: GPUCommandEncoder,
    fixed: FixedState,
  ): GPURenderPassDepthStencilAttachment | undefined {
    const { depth } = this.run.outputs;
    if (!depth || !writesTests(fixed)) return depth && keeping(depth.view, depth.format);
    const copy = this.kept('depth', () => textureLike(this.run.bench.gpu, depth.texture));
    copyWhole(encoder, depth.texture, copy);
    return keeping(copy.createView(), depth.format);
  }
}
