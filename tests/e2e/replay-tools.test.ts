// The replay tools on both backends, in Chromium, against answers worked out from the scene's description.
import { beforeAll, describe, expect, test } from 'vitest';
import { startServer } from './harness';
import {
  BLACK,
  BLUE,
  BOXES,
  captureScene,
  GREEN,
  inSession,
  MESH,
  MESH_STEP,
  openWithGpu,
  RED,
  SIDE,
  TEXEL,
  WHITE,
} from './replay-scene';
import { inPage, openWebPage } from './web';

let server;
beforeAll(async () => void (server = await startServer()));

/** How often the first `count` boxes reach each texel. */
const overdrawOf = (count, each) =>
  Array.from({ length: SIDE * SIDE }, (_, at) => {
    const [x, y] = [at % SIDE, Math.floor(at / SIDE)];
    return BOXES.slice(0, count)
      .filter(({ box: [left, top, right, bottom] }) => x >= left && x < right && y >= top && y < bottom)
      .filter(({ away, cut }) => !away && (!cut || (x < 2 && y < 2)))
      .reduce((sum, { instances = 1 }) => sum + (each === 'draw' ? 1 : instances), 0);
  });

function project(vertex, instance) {
  const [x, y, z] = MESH.places[vertex];
  const place = [x + instance, y, z, 1];
  return [0, 1, 2, 3].map((row) =>
    place.reduce((sum, part, column) => sum + part * MESH.matrix[column * 4 + row], 0),
  );
}

const near = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

describe.each(['webgl2', 'webgpu'])('%s', (api) => {
  let id;
  const open = async () => {
    id ??= await captureScene(server, api);
    const page = await openWithGpu(server, '/captures');
    return (script, argument) => inSession(page, id, script, argument);
  };

  test('every draw is replayed, in any order, and is as the device drew it', async () => {
    const { made, seen } = await (
      await open()
    )(async ({ session, report }, texel) => {
      const seen = [];
      for (const step of [8, 0, 2, 1]) seen.push((await session.picture(step, 0)).texels.values(texel));
      return { seen, made: await report(session) };
    }, TEXEL);
    expect(seen).toEqual([BLUE, BLACK, RED, RED]);
    // Of a WebGPU pass, only the last draw has a picture.
    const compared = api === 'webgpu' ? 2 : 9;
    expect(made).toMatchObject({
      draws: 9,
      replayed: 9,
      compared,
      identical: compared,
      largest_difference: 0,
    });
    expect(made).toMatchObject({ identical_later: 9 - compared, differences: [], refusals: [] });
  });

  test('overdraw counts are exact at every step, on one scale', async () => {
    const asked = [
      [3, 'draw'],
      [8, 'draw'],
      [0, 'draw'],
      [7, 'draw'],
      [8, 'fragment'],
      [2, 'fragment'],
    ];
    const found = await (
      await open()
    )(async ({ session, overdraw }, asked) => {
      const found = [];
      for (const [step, each] of asked) {
        const { counts, whole } = await overdraw(session, step, each);
        found.push({ values: [...counts.values], most: whole.most });
      }
      return found;
    }, asked);
    expect(found).toEqual(
      asked.map(([step, each]) => ({ values: overdrawOf(step, each), most: each === 'draw' ? 5 : 6 })),
    );
  });

  test('a texel’s history has each draw that covered it, and the test that stopped it', async () => {
    const { passes, depth } = await (
      await open()
    )(async ({ session, history }, texel) => {
      const depth = session.model.frame.passes[0].outputs.findIndex(({ aspect }) => aspect === 'Depth');
      return { depth, passes: await history(session, 0, 0, texel) };
    }, TEXEL);
    expect(passes).toMatchObject([{ pass: 0, refused: [] }]);
    const [clear, ...draws] = passes[0].touches;
    expect([clear.step, clear.outcome, clear.after[0]]).toEqual([0, 'other', BLACK]);
    expect(
      draws.map(({ step, outcome, fragments, before, shader, after }) => [
        step,
        outcome,
        fragments,
        before[0],
        shader[0],
        after[0],
      ]),
    ).toEqual([
      [1, 'passed', 1, BLACK, RED, RED],
      [2, 'depth', 1, RED, GREEN, RED],
      [3, 'discard', 1, RED, [1, 1, 1, 0], RED],
      [5, 'stencil', 1, RED, WHITE, RED],
      [6, 'culling', 1, RED, WHITE, RED],
      [7, 'scissor', 1, RED, WHITE, RED],
      [8, 'passed', 2, RED, BLUE, BLUE],
    ]);
    expect([draws[1].shader[depth][0], draws[1].before[depth][0], draws[6].after[depth][0]]).toEqual(
      near([0.75, 0.5, 0.125]),
    );
  });

  test('positions after the vertex shader, and the wire, equal a calculation on the CPU', async () => {
    const { rows, edges } = await (
      await open()
    )(async ({ session, shaded, wire }, step) => {
      const { mesh, outputs } = await shaded(session, step, { range: 0, instance: 1 });
      const shade = outputs.find(({ name }) => name.includes('shade'));
      const at = ({ values, components }, id) =>
        [...values].splice((id - mesh.least) * components, components);
      return {
        rows: [...mesh.ids].map((id) => [at(outputs[0], id), at(shade, id)]),
        edges: [...(await wire(session, step)).edges],
      };
    }, MESH_STEP);
    expect(rows).toEqual(
      MESH.indices.map((vertex) => [
        near(project(vertex, 1)),
        near(MESH.places[vertex].map((part) => part / 2 + 0.5)),
      ]),
    );
    const ends = [0, 1].flatMap((instance) =>
      [0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 3].flatMap((element) => {
        const [x, y, , w] = project(MESH.indices[element], instance);
        return [1 + x / w, 1 - y / w].map((share) => (share * SIDE) / 4);
      }),
    );
    expect(edges).toEqual(near(ends));
  });

  test('an edit is carried through the passes that read or draw over it, and spoils no other picture', async () => {
    const chain = await inPage(
      (await openWebPage(server)).page,
      async (tools, api) => (await import('/pages/replay-chain.js'))[api](tools, [0.2, 0.4, 0.6, 1]),
      api,
    );
    const found = await inSession(await openWithGpu(server, '/captures'), chain, async ({ session }) => {
      const { draws, layouts } = session.model.frame;
      const [{ offset, layout }] = draws[0].blocks;
      const field = layouts[layout - 1].fields.find(({ name }) => name === 'colour');
      const bytes = new Uint8Array(Float32Array.of(0.8).buffer);
      const edits = { shaders: [], uniforms: [{ step: 0, block: 0, offset: offset + field.offset, bytes }] };
      const found = [];
      for (const [step, asking] of [[4, { edits }], [4], [1], [1, { edits }]]) {
        const { texels } = await session.picture(step, 0, asking);
        found.push([0, 1].map((x) => texels.values({ x, y: 0 })));
      }
      return found;
    });
    expect(found).toEqual([
      [WHITE, [0.4, 0.6, 0.8, 1]],
      [WHITE, [0.4, 0.6, 0.2, 1]],
      Array(2).fill([0.6, 0.4, 0.2, 1]),
      Array(2).fill([0.6, 0.4, 0.8, 1]),
    ]);
  });

  test('a step whose shader was not kept is refused, and the rest go on where a picture allows', async () => {
    const made = await (
      await open()
    )(async ({ session, report, overdraw }) => {
      const { frame } = session.model;
      const blob = frame.blobs.push({ size: 100 });
      const { shaders } = frame.programs[frame.draws[2].program - 1];
      frame.draws[2].program = frame.programs.push({
        shaders: shaders.map((shader) => ({ ...shader, blob })),
      });
      const { counts, leftOut } = await overdraw(session, 8, 'draw');
      return {
        ...(await report(session)),
        leftOut: [...leftOut.keys()],
        corner: counts.values[29 * counts.width + 31],
      };
    });
    expect(made).toMatchObject({ leftOut: [2], corner: 0, largest_difference: 0 });
    expect(made.refusals[0]).toEqual({
      steps: [2],
      reason: expect.stringMatching(/vertex shader/),
    });
    if (api === 'webgl2') expect(made).toMatchObject({ replayed: 8, identical: 8, refusals: [{}] });
    else
      expect(made.refusals[1]).toEqual({
        steps: [3, 4, 5, 6, 7, 8],
        reason: expect.stringMatching(/^It follows .*#2/),
      });
  });
});
