// Replays WebGL, OpenGL ES and OpenGL captures, on a WebGL 2 context of its own.
import type { CompileError, OpenBackend } from '../backend';
import type { Edits } from '../edits';
import { Store } from '../store';
import type { Bench } from './bench';
import { Gpu } from './gpu';
import { ProgramRefusal, Programs } from './programs';
import { read, RGBA8 } from './read';
import { Run } from './run';
import { borrowing, Surface } from './surface';
import { timerOf } from './timing';

function drawKnownPixel(gpu: Gpu, rgba: readonly number[]): number[] {
  return borrowing((borrow) => {
    const surface = borrow(new Surface(gpu, RGBA8, { width: 1, height: 1 }));
    surface.framebuffer.bind();
    gpu.plain();
    gpu.gl.viewport(...surface.whole);
    gpu.use(`out vec4 colour; void main() { colour = vec4(${rgba.join()}) / 255.; }`);
    gpu.cover();
    return [...read(gpu, surface, 'Color', { component: 'Unorm8', channels: 4 }).codes!];
  });
}

async function compile(
  { recipe, store, programs }: Bench,
  step: number,
  edits: Edits,
): Promise<CompileError[]> {
  try {
    await store.using(() => programs.get(recipe.model.frame.draws[step]!.program, edits));
    return [];
  } catch (error) {
    if (error instanceof ProgramRefusal) return error.errors;
    throw error;
  }
}

export const open: OpenBackend = async (recipe, { cacheBytes }) => {
  const gpu = Gpu.open();
  const store = new Store(cacheBytes);
  const bench: Bench = {
    recipe,
    gpu,
    store,
    timer: timerOf(gpu),
    programs: new Programs(recipe, gpu, store),
  };
  return {
    gpu: gpu.name,
    timer: bench.timer,
    lost: gpu.lost,
    drawKnownPixel: async (rgba) => drawKnownPixel(gpu, rgba),
    start: (from) => Run.start(bench, from),
    compile: (step, edits) => compile(bench, step, edits),
    close: () => gpu.close(),
  };
};
