// Counts fragments by adding 1 for each to a float target.
import { HALF_CEILING, type Counting, type Counts } from '../backend';
import { NO_EDITS, type Edits } from '../edits';
import type { Bench } from './bench';
import { loadDraw } from './draw';
import { colourFormat, depthFormat } from './formats';
import { writingOne } from './glsl';
import type { Outputs } from './outputs';
import type { Variant } from './programs';
import { read } from './read';
import { scissorOf, setRasterizer, setScissor } from './state';
import { boxOf, Framebuffer, overlap, Surface } from './surface';

const ADDING: Variant = { key: 'adding', change: ({ vertex }) => ({ vertex, fragment: writingOne(vertex) }) };
const BATCH = 64;
/** Each draw marks its texels with a stencil value of its own, until they run out. */
const MARKS = 255;

export class Counter {
  private target?: Framebuffer;

  constructor(
    private readonly bench: Bench,
    private readonly outputs: Outputs,
    private readonly edits: Edits,
  ) {}

  async count(steps: readonly number[], { each, culling, scissor, area }: Counting): Promise<Counts> {
    const { bench, outputs } = this;
    const { gpu } = bench;
    const { gl } = gpu;
    const target = (this.target ??= this.makeTarget());
    const sums = target.colours[0]!;
    const box = area ? boxOf(area, sums) : sums.whole;
    const begin = () => (target.bind(), gpu.plain(), setScissor(gpu, box));
    begin();
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
    for (let first = 0; first < steps.length; first += BATCH) {
      await bench.store.using(async () => {
        const batch = steps.slice(first, first + BATCH);
        const draws = await Promise.all(batch.map((step) => loadDraw(bench, step, this.edits, ADDING)));
        draws.forEach((draw, at) => {
          const mark = ((first + at) % MARKS) + 1;
          begin();
          if (mark === 1) gl.clearBufferiv(gl.STENCIL, 0, [0]);
          setRasterizer(gpu, draw, outputs);
          if (!culling) gl.disable(gl.CULL_FACE);
          setScissor(gpu, overlap(box, (scissor && scissorOf(draw.settings)) || box));
          gl.enable(gl.BLEND);
          gl.blendEquation(gl.FUNC_ADD);
          gl.blendFunc(gl.ONE, gl.ONE);
          gpu.turn(gl.STENCIL_TEST, each === 'draw');
          gl.stencilFunc(gl.NOTEQUAL, mark, 0xff);
          gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
          draw.issue();
        });
        if (this.edits !== NO_EDITS) await gpu.finished();
        gpu.check('the counting of a draw');
      });
    }
    const { bytes, width, height } = read(gpu, sums, 'Color', { component: 'Float32', channels: 1 }, box);
    const [floats, values] = [new Float32Array(bytes), new Uint32Array(width * height)];
    for (let row = 0; row < height; row++)
      values.set(floats.subarray(row * width, (row + 1) * width), (height - 1 - row) * width);
    return { width, height, values, ceiling: this.wide ? undefined : HALF_CEILING };
  }

  close(): void {
    for (const each of [this.target, this.target?.colours[0], this.target?.depth]) each?.destroy();
  }

  private get wide(): boolean {
    return ['EXT_color_buffer_float', 'EXT_float_blend'].every((name) => this.bench.gpu.has(name));
  }

  private makeTarget(): Framebuffer {
    const { gpu } = this.bench;
    if (!gpu.has('EXT_color_buffer_float'))
      gpu.require('EXT_color_buffer_half_float', 'is counted in floats');
    const format = colourFormat('', { component: this.wide ? 'Float32' : 'Float16', channels: 1 });
    const [sums, marks] = [format, depthFormat('', true)].map(
      (each) => new Surface(gpu, each, this.outputs.size),
    );
    return new Framebuffer(gpu, [sums], marks);
  }
}
