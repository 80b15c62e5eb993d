// Replays WebGPU captures, on a device of its own.
import { Refusal, type CompileError, type OpenBackend } from '../backend';
import { NO_EDITS, type Edits } from '../edits';
import type { Bench } from './bench';
import { Gpu } from './gpu';
import type { Outputs } from './outputs';
import { COVER, readPlane } from './planes';
import { link } from './program';
import { Run } from './run';
import { ProgramRefusal, Shaders } from './shaders';
import { StepState } from './step-state';
import { Store } from './store';
import { timerOf } from './timing';

async function drawKnownPixel(gpu: Gpu, rgba: readonly number[]): Promise<number[]> {
  const { device } = gpu;
  const texture = await gpu.submit('a first pixel', (encoder) => {
    const code = `${COVER} @fragment fn known() -> @location(0) vec4f { return vec4f(${rgba.join()}) / 255; }`;
    const [module, format] = [device.createShaderModule({ code }), 'rgba8unorm' as const];
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const target = device.createTexture({ size: [1, 1], format, usage });
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(
      device.createRenderPipeline({
        layout: 'auto',
        vertex: { module },
        fragment: { module, targets: [{ format }] },
      }),
    );
    pass.draw(3);
    pass.end();
    return target;
  });
  const { bytes } = await readPlane(gpu, { texture, level: 0, layer: 0, aspect: 'Color' });
  texture.destroy();
  return [...new Uint8Array(bytes)];
}

async function compile(bench: Bench, step: number, edits: Edits): Promise<CompileError[]> {
  const state = new StepState(bench.recipe.model, step);
  const stages = await bench.shaders.stagesOf(state, edits);
  const errors = await bench.shaders.errorsOf(stages);
  if (errors.length) return errors;
  try {
    const { pipeline } = await link(bench, state, edits, { stages });
    return await pipeline.then(() => []);
  } catch (error) {
    if (error instanceof ProgramRefusal) return error.errors;
    throw error;
  }
}

/** The outputs as the page's pass left them, with its discards. */
async function replayWhole(bench: Bench, pass: number): Promise<Outputs> {
  const { model } = bench.recipe;
  const { outputs, kind } = model.frame.passes[pass]!;
  const pictures = outputs.map(({ before }) => (model.hasPicture(before) ? before : 0));
  const run = await Run.start(bench, { pass, step: model.firstDraw(pass), pictures, edits: NO_EDITS });
  try {
    await run.advance(model.lastDraw(pass));
    if (kind === 'Render')
      await bench.gpu.submit('its discards', (encoder) =>
        run.outputs.begin(encoder, { discard: true }).end(),
      );
  } catch (error) {
    run.close();
    throw error;
  }
  run.storage.close();
  return run.outputs;
}

async function samplesBefore(bench: Bench, target: number, pass: number): Promise<GPUTexture | undefined> {
  const writer = bench.recipe.model.lastWriter(target, pass - 1);
  if (writer === null) return undefined;
  try {
    return (await bench.store.get(`pass ${writer}`, () => replayWhole(bench, writer))).textureOf(target);
  } catch (error) {
    // The captured picture then stands for every sample, and the comparison shows what that changes.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export const open: OpenBackend = async (recipe, { cacheBytes }) => {
  const gpu = await Gpu.open(recipe.model);
  const { device } = gpu;
  const bench: Bench = {
    recipe,
    gpu,
    store: new Store(gpu, cacheBytes),
    shaders: new Shaders(recipe, gpu),
    samplesBefore: (target, pass) => samplesBefore(bench, target, pass),
  };
  const timer = await timerOf(gpu).catch((error: unknown) => {
    device.destroy();
    throw error;
  });
  return {
    gpu: gpu.name,
    timer,
    lost: device.lost.then(({ message }) => `The WebGPU device was lost. ${message}`.trim()),
    drawKnownPixel: (rgba) => drawKnownPixel(gpu, rgba),
    start: (from) => Run.start(bench, from),
    compile: (step, edits) => compile(bench, step, edits),
    close: () => device.destroy(),
  };
};
