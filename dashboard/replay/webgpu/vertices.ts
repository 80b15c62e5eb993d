// Runs a draw's vertex shader and reads its outputs. A vertex stage cannot write to a buffer, so each vertex is
// drawn as a point on a texel of its own, which leaves the fetching of attributes to the GPU.
import { Refusal, type ShadedVertices, type VertexOutput, type WantedVertices } from '../backend';
import { ARRAYS } from './formats';
import { loadProgram } from './program';
import type { Run } from './run';
import { ProgramRefusal } from './shaders';
import type { StepState } from './step-state';
import { rangeOf } from './vertex-input';
import { freeBinding, showingVertices, VERTICES_IN_ROW, type Value } from './wgsl-rewrite';

const STORE =
  '@fragment fn store(@location(0) @interpolate(flat) bits: vec4u) -> @location(0) vec4u { return bits; }';
const ROW_BYTES = 16 * VERTICES_IN_ROW;
const MOST_VERTICES = 8192 * VERTICES_IN_ROW;

function outputOf({ name, scalar, components }: Value, texels: ArrayBuffer, vertices: number): VertexOutput {
  const words = new Uint32Array(texels);
  const bits = new Uint32Array(vertices * components).map(
    (_, at) => words[4 * Math.floor(at / components) + (at % components)]!,
  );
  return { name, components, values: new ARRAYS[scalar](bits.buffer) };
}

export async function shadeVertices(
  run: Run,
  state: StepState,
  wanted: WantedVertices,
): Promise<ShadedVertices> {
  const { bench, outputs, edits } = run;
  const { gpu, shaders } = bench;
  const { first, count, instances } = wanted;
  const vertices = count * instances;
  if (vertices > MOST_VERTICES)
    throw new Refusal(`At most ${MOST_VERTICES.toLocaleString('en')} vertices can be shaded at once.`);
  const vertex = (await shaders.stagesOf(state, edits)).vertex!;
  const firstInstance = rangeOf(bench, state, wanted.range).base_instance + wanted.firstInstance;
  const errors = await shaders.errorsOf({ vertex });
  if (errors.length) throw new ProgramRefusal(errors);
  const entry = vertex.outline.entryPoint('vertex', vertex.entryPoint);
  if (!entry) throw new Refusal('The entry point of its vertex shader could not be found in the WGSL.');
  const asked = freeBinding([vertex.outline]);
  const { code, entryPoint, results, rows: rowsName } = showingVertices(vertex.outline, entry, asked);
  const used = Math.max(1, Math.ceil(vertices / VERTICES_IN_ROW));
  // A power of two, so that few pipelines are made.
  const rows = 2 ** Math.ceil(Math.log2(used));
  const set = await loadProgram(bench, outputs, state, edits, {
    stages: {
      vertex: {
        ...vertex,
        outline: shaders.outline(code),
        entryPoint,
        constants: { ...vertex.constants, [rowsName]: rows },
      },
      fragment: { outline: shaders.outline(STORE), constants: {} },
    },
    fixed: { primitive: { topology: 'point-list' }, multisample: {}, targets: [{ format: 'rgba32uint' }] },
    asked,
  });

  const shaded: VertexOutput[] = [];
  for (const [choice, result] of results.slice(0, wanted.positionOnly ? 1 : undefined).entries()) {
    const texels = await gpu.fetch(
      "the vertex shader's outputs",
      used * ROW_BYTES,
      (encoder, buffer, borrow) => {
        const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
        const texture = borrow(
          gpu.device.createTexture({ size: [VERTICES_IN_ROW, rows], format: 'rgba32uint', usage }),
        );
        const pass = encoder.beginRenderPass({
          colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
        });
        set(pass, {
          storage: run.storage.scratch(borrow),
          borrow,
          asked: [choice, first, firstInstance, count],
        });
        // Only an indexed draw may name vertices past the end of a buffer, as the page's indices may.
        const indices = new Uint32Array(count).map((_, index) => index);
        pass.setIndexBuffer(borrow(gpu.buffer(GPUBufferUsage.INDEX, indices.buffer)), 'uint32');
        pass.drawIndexed(count, instances, 0, first | 0, firstInstance);
        pass.end();
        encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: ROW_BYTES }, [VERTICES_IN_ROW, used]);
      },
    );
    shaded.push(outputOf(result, texels, vertices));
  }
  return { outputs: shaded, nearZ: 0, viewport: state.area('viewport', outputs.size) };
}
