// Captures of real programs and pages for replay to be checked on, and the report of a stored one.
import { DEMO } from './harness';
import { inPage, openWebPage } from './web';

export const USUAL_SCENE = 'shadows, instancing and post-processing';

/** Gives the id of the capture of a native program's third frame. */
export async function captureProgram(server, command, env = {}) {
  const { summary } = await server.record(command, { flags: ['--frames', 4, '--capture-frame', 3], env });
  return summary.captures.at(-1);
}

export const captureDemo = (server, ...flags) => captureProgram(server, [DEMO, '--fps', 0, ...flags]);

export const captureGlmark = (server, env, scene, size, program = 'glmark2-es2') =>
  captureProgram(server, [program, '-s', size, '-b', `${scene}:nframes=5:duration=1000`], env);

/** `renderer` is as in three-scene.js. With `late`, the agent comes after the scene has been drawn. */
export async function captureThree(server, renderer, scene, late = false) {
  const { page } = await openWebPage(server);
  const id = await inPage(
    page,
    async ({ attach, watch, frame, server }, { kind, name, usual, late }) => {
      const { captured } = await import('/pages/glcapture-kit.js');
      const options = { server, gpuTiming: 'off' };
      const watching = late ? undefined : watch(options);
      let made;
      if (usual) {
        const { createRenderer, createScene } = await import('/pages/three-scene.js');
        made = await createScene(await createRenderer(kind));
      } else {
        const scenes = await (kind === 'WebGLRenderer'
          ? import('/pages/replay-webgl-three.js')
          : import('/pages/replay-webgpu-three.js'));
        made = { draw: await scenes.createScene(name) };
      }
      const draw = () => made.draw();
      for (let turn = 0; turn < 2; turn++) await frame(draw);
      return captured(late ? attach(made.renderer, options) : watching.handles[0], frame, draw);
    },
    { kind: renderer, name: scene, usual: scene === USUAL_SCENE, late },
  );
  await page.close();
  return id;
}

/** Gives a way to run scripts with the engine's exports and a capture's `recipe`, in one page. */
export async function openReplayer(server) {
  const { page, messages } = await openWebPage(server);
  await page.goto(server.url);
  const replay = (id, script, argument = null) =>
    page.evaluate(`(async () => {
      const engine = await import('/replay.js');
      const recipe = await engine.loadRecipe(${JSON.stringify(id)});
      return (${script})({ ...engine, recipe }, ${JSON.stringify(argument)});
    })()`);
  return { page, messages, replay, report: (id) => replay(id, ({ reportOn, recipe }) => reportOn(recipe)) };
}

/** In a report, the shares of the texels of the frame's last step that differ at all, and by more than rounding. */
export function sharesThatDiffer({ differences, draws, other_steps: others }) {
  const last = differences.find(({ step }) => step === draws + others.steps - 1);
  return last ? [last.differing, last.beyond_rounding].map((count) => count / last.compared) : [0, 0];
}
