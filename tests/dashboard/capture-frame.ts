// A small capture for the viewer's unit tests, written out so that each expected value can be read off it.
import { CaptureModel } from '../../dashboard/client/capture-model';

const step = (name, program_name, rest = {}) => ({
  name,
  program_name,
  kind: 'Draw',
  mode: 'Triangles',
  vertices: 30,
  instances: 1,
  indexed: false,
  indirect: 0,
  inputs: [],
  ranges: [],
  pictures: [],
  ...rest,
});
const output = (target, before, after) => ({
  target,
  slot: 0,
  aspect: 'Color',
  level: 0,
  layer: 0,
  before,
  after,
});
const times = (gpu_ns, cpu_ns, cpu_offset_ns) => ({ gpu_ns, cpu_ns, cpu_offset_ns });

/** Picture 9 is one whose bytes the budget left out. */
const PASSES = [
  {
    name: 'Scene',
    outputs: [output(20, 1, 2)],
    draws: [
      step('clear #1', undefined, { kind: 'Clear', vertices: -1 }),
      step('rock #1', 'stone "wet"', { pictures: [3], indexed: true }),
      step('rock #2', 'stone "wet"', { pictures: [9], instances: 4, findings: 1 }),
      step('tree #3', 'leaf', { vertices: -1, findings: null }),
    ],
  },
  { name: 'Minimap', unread: true, outputs: [output(30, 4, 5)], draws: [step('map #1', 'leafy')] },
  {
    name: 'Cull',
    kind: 'Compute',
    outputs: [],
    draws: [step('cull #1', 'cull', { kind: 'Dispatch', vertices: 8 })],
  },
  {
    name: 'Tone map',
    reads: [{ target: 20, writer: 0, earlier_frame: false }],
    outputs: [output(10, 6, 7)],
    draws: [step('tone #1', 'tone', { pictures: [8] }), step('rock icon #2', 'ui')],
  },
];

export const HISTORY = [times(4e6, 1e6, 0), times(-1, 1e6, 2e6), times(1e6, -1, -1), times(2e6, 5e5, 4e6)];

export function smallCapture(history = HISTORY) {
  const draws = PASSES.flatMap((pass) => pass.draws);
  const refs = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  const frame = {
    blobs: refs.map((ref) => ({ hash: ref === 9 ? undefined : `hash${Math.min(ref, 7)}`, size: 100 })),
    pictures: refs.map((blob) => ({ blob, width: 4, height: 2 })),
    targets: [
      { id: 10, kind: 'Screen' },
      { id: 30, kind: 'Texture' },
      { id: 20, kind: 'Texture' },
    ],
    programs: [],
    passes: PASSES.map(({ kind = 'Render', outputs, draws }) => ({
      kind,
      outputs,
      groups: [],
      draw_count: draws.length,
    })),
    draws,
  };
  const reading = {
    target_names: ['screen', 'Map', 'HDR colour'],
    passes: PASSES.map(({ name, reads = [], unread = false, draws: own }) => ({
      name,
      reads,
      unread,
      first_draw: draws.indexOf(own[0]),
    })),
    draw_names: draws.map(({ name }) => name),
    draw_findings: draws.map(({ findings = 0 }) => findings),
    findings: [[], [{ kind: 'nan', fault: true }]],
    draw_primitives: draws.map(({ vertices, instances }) =>
      vertices < 0 ? null : (vertices * instances) / 3,
    ),
  };
  return new CaptureModel({ capture: { id: 'c0', history, frame }, reading });
}
