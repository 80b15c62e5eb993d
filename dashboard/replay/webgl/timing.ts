// Times a draw, repeated under a scissor: with the GPU's timer queries, or else by the page's clock.
import type { Timer, Timing } from '../backend';
import { clockStepNs } from '../clock';
import { NO_EDITS, type Edits } from '../edits';
import type { Bench } from './bench';
import { loadDraw, setUp } from './draw';
import type { Gpu } from './gpu';
import type { Outputs, Routes } from './outputs';
import { scissorOf, setScissor } from './state';
import { boxOf, overlap } from './surface';

const TIMER = 'EXT_disjoint_timer_query_webgl2';
/** Work that takes longer is waited for in a way that is less exact, but leaves the page free. */
const MOST_BLOCKING_MS = 100;

export function timerOf(gpu: Gpu): Timer {
  const bits =
    gpu.has(TIMER) && gpu.gl.getQuery(gpu.constant('TIME_ELAPSED'), gpu.constant('QUERY_COUNTER_BITS'));
  return bits ? { kind: 'gpu', stepNs: null } : { kind: 'clock', stepNs: clockStepNs() };
}

/** Where there is no colour to write, a discard that never happens keeps its sums alive. */
const evenShader = (prefix: string | undefined): string => `
  ${prefix === undefined ? '' : `out highp ${prefix}vec4 colour;`}
  void main() {
    vec4 value = fract(gl_FragCoord.xyxy * .013);
    for (int turn = 0; turn < 16; turn++) value = fract(value.yzwx * value + .37);
    ${prefix === undefined ? 'if (dot(value, value) > 8.) discard;' : `colour = ${prefix}vec4(value);`}
  }`;

/** A GPU that removes hidden surfaces would shade only the last repeat of an opaque draw. */
function blendRepeats(gpu: Gpu, routes: Routes): void {
  const { gl } = gpu;
  const formats = routes.flatMap((plane) => plane?.surface.format ?? []);
  if (formats.some(({ name, prefix }) => prefix || (name.endsWith('32F') && !gpu.has('EXT_float_blend'))))
    return;
  gl.enable(gl.BLEND);
  gl.blendEquation(gl.FUNC_ADD);
  gl.blendFunc(gl.ONE, gl.ONE);
}

const slowSteps = new WeakMap<Edits, Map<number, number>>();

/** The milliseconds of an edited draw that is slow enough to hold up the page. 0 for any other. */
async function slownessOf(gpu: Gpu, step: number, edits: Edits, drawWhole: () => void): Promise<number> {
  if (edits === NO_EDITS) return 0;
  const known = slowSteps.get(edits) ?? slowSteps.set(edits, new Map()).get(edits)!;
  if (!known.has(step)) {
    const trial = async () => {
      const start = performance.now();
      drawWhole();
      await gpu.finished();
      const ms = performance.now() - start;
      return ms > MOST_BLOCKING_MS ? ms : 0;
    };
    // The first also compiles.
    known.set(step, (await trial()) && (await trial()));
  }
  return known.get(step)!;
}

export async function time(
  bench: Bench,
  outputs: Outputs,
  step: number,
  edits: Edits,
  timings: readonly Timing[],
): Promise<(number | null)[]> {
  const { gpu, timer } = bench;
  const { gl } = gpu;
  const draw = await loadDraw(bench, step, edits);
  /** Sets the state, and gives the work to time. */
  const prepare = ({ what, repeats, scissor, blended }: Timing): (() => void) => {
    const box = boxOf(scissor, outputs.size);
    if (what === 'draw') {
      const routes = setUp(bench, outputs, draw, step, edits);
      if (blended && !draw.settings.on('BLEND', 0)) blendRepeats(gpu, routes);
      gl.depthMask(false);
      gl.stencilMask(0);
      setScissor(gpu, overlap(box, scissorOf(draw.settings) ?? box));
      return () => draw.issue(repeats);
    }
    const colour = outputs.routes(draw.settings).find(Boolean);
    outputs.framebuffer([colour]).bind();
    gpu.plain();
    if (blended) blendRepeats(gpu, [colour]);
    gl.viewport(0, 0, outputs.size.width, outputs.size.height);
    setScissor(gpu, box);
    gpu.use(evenShader(colour?.surface.format.prefix));
    return () => {
      for (let turn = 0; turn < repeats; turn++) gpu.cover();
    };
  };
  const readings: (number | null)[] = [];
  if (timer.kind === 'clock') {
    // WebGL's finish() does not wait, and reading a texel does.
    const finish = () => outputs.read(outputs.planes.findIndex(Boolean), { x: 0, y: 0, width: 1, height: 1 });
    const whole = { x: 0, y: 0, ...outputs.size };
    const slowMs = await slownessOf(gpu, step, edits, () =>
      prepare({ what: 'draw', repeats: 1, scissor: whole })(),
    );
    const isSlow = ({ what, repeats, scissor }: Timing) =>
      what === 'draw' &&
      (slowMs * repeats * scissor.width * scissor.height) / (whole.width * whole.height) > MOST_BLOCKING_MS;
    for (const timing of timings) {
      await new Promise((resolve) => setTimeout(resolve));
      finish();
      const work = prepare(timing);
      const start = performance.now();
      work();
      if (isSlow(timing)) await gpu.finished();
      finish();
      readings.push(1e6 * (performance.now() - start));
    }
    return readings;
  }
  const [elapsed, disjoint] = [gpu.constant('TIME_ELAPSED'), gpu.constant('GPU_DISJOINT')];
  // Asking clears it.
  gl.getParameter(disjoint);
  const queries = timings.map((timing) => {
    const work = prepare(timing);
    const query = gl.createQuery();
    gl.beginQuery(elapsed, query);
    work();
    gl.endQuery(elapsed);
    // A tile GPU would otherwise put several timings' work in one pass.
    gl.flush();
    return query;
  });
  for (const query of queries) readings.push(await gpu.resultOf(query));
  gpu.check('the timing of a draw');
  return gl.getParameter(disjoint) ? readings.map(() => null) : readings;
}
