// Counts what draws cover: their own vertex shaders, with a fragment shader that adds 1 to a half float.
import { HALF_CEILING, Refusal, type Counting, type Counts } from '../backend';
import { allOf } from './bench';
import { readPlane } from './planes';
import { loadDraw, type Drawer } from './program';
import type { Run } from './run';
import { overlap, setScissor, StepState, whole } from './step-state';

const ONE = '@fragment fn one() -> @location(0) vec4f { return vec4f(1); }';
const ADD = { srcFactor: 'one', dstFactor: 'one' } as const;
/** Each draw of a batch marks the stencil with its own number, and passes only where that is not yet there. */
const ONCE = { compare: 'not-equal', passOp: 'replace' } as const;
const BATCH = 255;

async function loadCounter(
  { bench, outputs, edits }: Run,
  state: StepState,
  counting: Counting,
): Promise<Drawer> {
  const { vertex } = await bench.shaders.stagesOf(state, edits);
  const { primitive } = state.fixed();
  return loadDraw(bench, outputs, state, edits, {
    stages: { vertex, fragment: { outline: bench.shaders.outline(ONE), constants: {} } },
    fixed: {
      primitive: counting.culling ? primitive : { ...primitive, cullMode: 'none' },
      depthStencil:
        counting.each === 'draw' ? { format: 'stencil8', stencilFront: ONCE, stencilBack: ONCE } : undefined,
      multisample: {},
      targets: [{ format: 'r16float', blend: { color: ADD, alpha: ADD } }],
    },
  });
}

export async function count(run: Run, steps: readonly number[], counting: Counting): Promise<Counts> {
  const { gpu, store, recipe } = run.bench;
  const { size } = run.outputs;
  if (!size.width) throw new Refusal('This pass has no attachments to count draws in.');
  const area = counting.area ?? whole(size);
  const states = steps
    .map((step) => new StepState(recipe.model, step))
    .filter(({ draw }) => draw.kind === 'Draw');
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const formats: GPUTextureFormat[] = counting.each === 'draw' ? ['r16float', 'stencil8'] : ['r16float'];
  const [sums, marks] = await gpu.checked('a picture to count in', () =>
    formats.map((format) => gpu.device.createTexture({ size, format, usage })),
  );
  const add = async (batch: StepState[]): Promise<void> => {
    const drawers = await allOf(batch.map((state) => loadCounter(run, state, counting)));
    await gpu.submit('the counting of draws', (encoder, borrow) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: sums!.createView(), loadOp: 'load', storeOp: 'store' }],
        depthStencilAttachment: marks && {
          view: marks.createView(),
          stencilLoadOp: 'clear',
          stencilStoreOp: 'discard',
        },
      });
      const storage = run.storage.scratch(borrow);
      batch.forEach((state, index) => {
        const draw = drawers[index]!(pass, { storage, borrow });
        setScissor(pass, overlap(area, counting.scissor ? state.area('scissor', size) : whole(size)));
        pass.setStencilReference(index + 1);
        draw();
      });
      pass.end();
    });
  };
  try {
    for (let at = 0; at < states.length; at += BATCH)
      await store.using(() => add(states.slice(at, at + BATCH)));
    const texels = await readPlane(gpu, { texture: sums!, level: 0, layer: 0, aspect: 'Color' }, area);
    const { width, height } = texels;
    const [values, row] = [new Uint32Array(width * height), texels.newRow()];
    for (let y = 0; y < height; y++) values.set(texels.readRow(y, row), y * width);
    return { width, height, values, ceiling: HALF_CEILING };
  } finally {
    sums!.destroy();
    marks?.destroy();
  }
}
