// Joins the parts that follow one context, and answers the core.
import { Severity, SpanKind, Tally, TimerMethod } from '../core/facts';
import { GL } from './constants';
import { followDraws } from './draws';
import { createHooks, unwrapped, Wrapping } from './hooks';
import { followPasses } from './passes';
import { probe, timersOf } from './probe';
import { followResources } from './resources';
import type { State } from './state';
import { followStorage } from './storage';
import { createTimer } from './timer';
import { holdErrors, type WebglAdapter } from './tracked';

/** With detail off, draws are wrapped again after this many milliseconds with no clear or viewport. */
const LONGEST_SILENCE = 1000;

/** A shader's macros tell whether the page has enabled it. Any other way to ask enables it, or logs an error. */
function hasMultiview(raw: WebGL2RenderingContext): boolean {
  const shader = raw.createShader(GL.VERTEX_SHADER);
  if (!shader) return false;
  raw.shaderSource(shader, '#version 300 es\n#ifndef GL_OVR_multiview2\nvoid main(){}\n#endif');
  raw.compileShader(shader);
  const compiled = raw.getShaderParameter(shader, GL.COMPILE_STATUS);
  raw.deleteShader(shader);
  return compiled === false;
}

export interface Follower extends WebglAdapter {
  readonly tracked: State;
}

/**
 * `late` says that the page may have used the context already. `mayProbe` says whether the page can
 * spare one more context: past a limit, browsers take away the oldest.
 */
export function follow(gl: WebGL2RenderingContext, late: boolean, mayProbe: () => boolean): Follower {
  const raw = unwrapped(gl);
  const isWebgl2 = 'texStorage2D' in gl;
  const api = isWebgl2 ? 'webgl2' : 'webgl';
  const { canvas } = gl;
  const extensions = new Map<string, object>();
  const errors = new Set<number>();
  // The parts add their own functions.
  const state = {
    ...createHooks(raw),
    gl,
    raw,
    isWebgl2,
    late,
    extensions,
    errors,
    targets: new Map(),
    tallies: new Float64Array(Tally.Count),
    waiting: [] as unknown,
    stale: 0,
    given: { co: [], de: [true], st: [255] } as unknown,
  } as State;
  const { on, hook } = state;
  const timer = createTimer(state);
  const resources = followResources(state);
  const passes = followPasses(state, timer);
  const readBindings = followDraws(state, passes);
  const block = (): void => {
    timer.pause();
    state.blockedAt = performance.now();
  };
  followStorage(state, resources, passes, block);
  let renderer: string = raw.getParameter(GL.RENDERER) ?? '';
  let seesDraws = true;
  let submitted = false;
  let wasAnnounced: boolean | undefined;
  let silence: ReturnType<typeof setTimeout>;

  /** If detail is off, and the last frame would have been noticed without them. */
  const unwrapDraws = (): void => {
    if (seesDraws || !wasAnnounced) return;
    state.setWrapping(Wrapping.Light);
    clearTimeout(silence);
    silence = setTimeout(state.setWrapping, LONGEST_SILENCE, Wrapping.Draws);
  };

  const enableTimers = (): object | null => {
    const timers = state.context?.gpuTiming === 'off' ? null : timersOf(raw);
    if (timers) hook(timers);
    return timers;
  };

  const nameGpu = (name: string | void): void => {
    renderer = name || renderer;
    if (name) state.context?.property('gpu', name);
  };

  const onLost = (): void => {
    passes.end();
    timer.reset();
    resources.lose();
    extensions.clear();
    state.context?.event(Severity.Error, 'Context lost');
  };

  const onRestored = (): void => {
    if (state.context) enableTimers();
    readBindings();
    state.context?.event(Severity.Note, 'Context restored');
  };

  const listen = (how: 'addEventListener' | 'removeEventListener'): void => {
    canvas?.[how]?.('webglcontextlost', onLost, true);
    canvas?.[how]?.('webglcontextrestored', onRestored, true);
  };

  on(/^getExtension/, ([name], _, extension) => {
    if (!extension) return;
    extensions.set(`${name}`.toLowerCase(), extension);
    hook(extension);
  });

  on(
    /^(flush|finish|fenceSync)/,
    (_, call) => {
      state.tallies[Tally.StallingQueries] += +(call === 'finish');
      state.context?.submit(call);
      if (call === 'finish') state.context?.waited(SpanKind.Finish, call, state.blockedAt);
    },
    block,
  );

  on(
    /^clientWait/,
    (_, call) => state.context?.waited(SpanKind.Fence, call, state.blockedAt),
    () => (state.blockedAt = performance.now()),
  );

  state.wrap(
    /^getError/,
    (original) =>
      function () {
        if (errors.size) holdErrors(state);
        const [error = original.call(this)] = errors;
        errors.delete(error);
        state.tallies[Tally.StallingQueries]++;
        if (error === GL.OUT_OF_MEMORY) state.context?.event(Severity.Error, 'Out of memory');
        return error;
      },
  );

  readBindings();
  hook(gl);
  if (late && isWebgl2 && hasMultiview(raw)) {
    state.hadMultiview = true;
    // This gives the object that the page holds, which is then hooked.
    gl.getExtension('OVR_multiview2');
  }
  listen('addEventListener');

  return {
    api,
    subject: gl,
    tracked: state,
    title: (canvas as HTMLCanvasElement)?.id || 'canvas',
    get renderer() {
      return renderer;
    },

    start(context) {
      const { gpuTiming } = context;
      const backend = `WebGL ${isWebgl2 ? 2 : 1}`;
      context.tallies.set(state.tallies);
      state.tallies = context.tallies;
      state.context = context;
      for (let tally = Tally.ProgramSwitches; tally < Tally.Count; tally++) context.measures(tally);
      context.property('backend', backend);
      context.property('backend_reason', `The page asked for ${backend}.`);
      resources.start();

      const timers = enableTimers();
      const tests = !!timers && gpuTiming === 'auto';
      const chosen = gpuTiming === 'differenced' ? TimerMethod.Differenced : TimerMethod.Elapsed;
      timer.adopt({
        method: timers && !tests ? chosen : TimerMethod.Unavailable,
        reason: tests
          ? 'A self-test of the timers is running.'
          : timers || gpuTiming === 'off'
            ? `The gpuTiming option is "${gpuTiming}".`
            : 'The browser offers no timer queries.',
      });

      if (extensions.has('webgl_debug_renderer_info'))
        renderer = raw.getParameter(GL.UNMASKED_RENDERER) ?? renderer;
      const masked = /^(WebKit|Mozilla|$)/.test(renderer);
      const [gpu, test] =
        (tests || masked) && mayProbe() ? probe(api, raw.getContextAttributes()?.powerPreference, tests) : [];
      if (masked) void gpu?.then(nameGpu);
      else nameGpu(renderer);
      const reason = 'The self-test could not run, so the timers are trusted.';
      if (tests)
        void Promise.resolve(test).then(
          (plan) => state.context && timer.adopt(plan ?? { method: chosen, reason }),
        );
    },

    setDetail(detailed) {
      if (detailed && !seesDraws) readBindings();
      seesDraws = detailed;
      clearTimeout(silence);
      state.setWrapping(detailed ? Wrapping.Full : Wrapping.Draws);
      unwrapDraws();
    },

    settle() {
      passes.end();
      timer.halt();
      // The browser flushes what it is about to show, as a swap does.
      if (passes.begun() && !submitted) state.context?.submit('End of the task');
      submitted = passes.begun();
    },

    endFrame() {
      submitted = false;
      passes.endFrame();
      resources.presented();
      state.screen();
      timer.endFrame();
      wasAnnounced = state.announced;
      state.announced = false;
      unwrapDraws();
    },

    name: resources.name,
    retime: timer.retime,

    dispose() {
      passes.end();
      timer.reset();
      state.context = state.observer = undefined;
      state.waiting.length = 0;
      state.tallies = new Float64Array(Tally.Count);
      clearTimeout(silence);
      state.setWrapping(Wrapping.None);
      listen('removeEventListener');
    },
  };
}
