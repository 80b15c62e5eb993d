// Times a draw, repeated under a scissor. WebGPU times only whole passes, so each timing is a pass.
import type { Timer, Timing } from '../backend';
import { clockStepNs } from '../clock';
import { hasDepth, scalarOf } from './formats';
import type { Borrow, Gpu } from './gpu';
import type { Outputs } from './outputs';
import { COVER } from './planes';
import { loadDraw, type Drawer } from './program';
import type { Run } from './run';
import { overlap, setScissor, whole, type StepState } from './step-state';

/** A query set holds 4,096. */
const MOST_PASSES = 2048;

type TimedPass = (encoder: GPUCommandEncoder, borrow: Borrow, writes?: GPURenderPassTimestampWrites) => void;

/** The timestamps at the start and end of each pass. */
async function stamp(gpu: Gpu, passes: TimedPass[]): Promise<BigUint64Array> {
  const { device } = gpu;
  const [count, size] = [2 * passes.length, 16 * passes.length];
  const bytes = await gpu.fetch('the timing of a draw', size, (encoder, into, borrow) => {
    const querySet = borrow(device.createQuerySet({ type: 'timestamp', count }));
    const resolved = borrow(
      device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC }),
    );
    passes.forEach((pass, at) =>
      pass(encoder, borrow, { querySet, beginningOfPassWriteIndex: 2 * at, endOfPassWriteIndex: 2 * at + 1 }),
    );
    encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, into, 0, size);
  });
  return new BigUint64Array(bytes);
}

const commonDivisor = (one: bigint, other: bigint): bigint =>
  other ? commonDivisor(other, one % other) : one;

/** Browsers round their timers and do not say by how much, so the step is measured. */
export async function timerOf(gpu: Gpu): Promise<Timer> {
  if (!gpu.has('timestamp-query')) return { kind: 'clock', stepNs: clockStepNs() };
  const empty: TimedPass = (encoder, _, timestampWrites) =>
    encoder.beginComputePass({ timestampWrites }).end();
  const stamps: bigint[] = [];
  for (let tries = 0; tries < 16 && new Set(stamps).size < 8; tries++)
    stamps.push(...(await stamp(gpu, [empty])));
  return { kind: 'gpu', stepNs: new Set(stamps).size > 1 ? Number(stamps.reduce(commonDivisor)) : null };
}

function blending(target: GPUColorTargetState | null): GPUColorTargetState | null {
  if (!target?.writeMask || target.blend || /int|32float|snorm/.test(target.format)) return target;
  const add = { srcFactor: 'one', dstFactor: 'one' } as const;
  return { ...target, blend: { color: add, alpha: add } };
}

/** It writes the first colour. Where there is none, a discard that never happens keeps its sums alive. */
function uniformPipeline(
  gpu: Gpu,
  { colours, depth, samples }: Outputs,
  blended: boolean,
): GPURenderPipeline {
  const slot = colours.findIndex(Boolean);
  const type = slot < 0 ? undefined : `vec4<${scalarOf(colours[slot]!.format)}>`;
  const targets = colours.map((colour, index) => {
    const target = colour && { format: colour.format, writeMask: index === slot ? 15 : 0 };
    return blended ? blending(target) : target;
  });
  const depthStencil = depth && {
    format: depth.format,
    ...(hasDepth(depth.format) && { depthWriteEnabled: false, depthCompare: 'always' as const }),
  };
  return gpu.once(JSON.stringify(['uniform', targets, depthStencil, samples]), () => {
    const module = gpu.device.createShaderModule({
      code: `${COVER}
        @fragment fn even(@builtin(position) place: vec4f) ${type ? `-> @location(${slot}) ${type}` : ''} {
          var value = fract(place.xyxy * 0.013);
          for (var turn = 0; turn < 16; turn++) { value = fract(value.yzwx * value + 0.37); }
          ${type ? `return ${type}(value);` : 'if (value.x + value.y + value.z + value.w > 8) { discard; }'}
        }`,
    });
    return gpu.device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets },
      depthStencil,
      multisample: { count: samples },
    });
  });
}

export async function time(
  run: Run,
  state: StepState,
  timings: readonly Timing[],
): Promise<(number | null)[]> {
  const { bench, outputs, edits } = run;
  const { gpu } = bench;
  const fixed = state.fixed();
  fixed.depthStencil &&= { ...fixed.depthStencil, depthWriteEnabled: false, stencilWriteMask: 0 };
  const drawers = new Map<boolean, Drawer>();
  for (const blended of new Set(timings.map((timing) => !!timing.blended))) {
    const targets = blended ? fixed.targets.map(blending) : fixed.targets;
    drawers.set(blended, await loadDraw(bench, outputs, state, edits, { fixed: { ...fixed, targets } }));
  }
  const passes = timings.map(
    ({ what, repeats, scissor, blended = false }): TimedPass =>
      (encoder, borrow, timestampWrites) => {
        const pass = outputs.begin(encoder, { timestampWrites });
        setScissor(
          pass,
          overlap(scissor, what === 'draw' ? state.area('scissor', outputs.size) : whole(outputs.size)),
        );
        if (what === 'uniform') pass.setPipeline(uniformPipeline(gpu, outputs, blended));
        const draw =
          what === 'draw'
            ? drawers.get(blended)!(pass, { storage: run.storage, borrow })
            : () => pass.draw(3);
        for (let turn = 0; turn < repeats; turn++) draw();
        pass.end();
      },
  );
  const readings: (number | null)[] = [];
  if (!gpu.has('timestamp-query')) {
    const { queue } = gpu.device;
    await queue.onSubmittedWorkDone();
    for (const pass of passes) {
      const submitted = gpu.submit('the timing of a draw', (encoder, borrow) => pass(encoder, borrow));
      const start = performance.now();
      await Promise.all([submitted, queue.onSubmittedWorkDone()]);
      readings.push(1e6 * (performance.now() - start));
    }
    return readings;
  }
  for (let at = 0; at < passes.length; at += MOST_PASSES) {
    const stamps = await stamp(gpu, passes.slice(at, at + MOST_PASSES));
    for (let index = 0; index < stamps.length; index += 2) {
      const [start, end] = [stamps[index]!, stamps[index + 1]!];
      // A GPU may reset its counter, or not write it.
      readings.push(start && end >= start ? Number(end - start) : null);
    }
  }
  return readings;
}
