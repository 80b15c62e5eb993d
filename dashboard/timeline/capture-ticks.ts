// Where each draw lies on the timeline, and the painting of its tick, its notch and the playhead.
import type { CaptureModel } from '../client/capture-model';
import { programName, TRAITS } from '../client/capture-search';
import type { Interval } from '../client/parameters';
import { formatCount } from '../client/format';
import { drawAt, drawEdges } from './draw-strip';
import { nearView, RULER_PX, type PlacedBlock, type Scene } from './scope-scene';
import type { Surface } from './surface';
import { programSlot } from './theme';
import { clamp } from './viewport';

export const TICKS_PX = 22;
const NOTCH_PX = 5;
const TICK = { top: RULER_PX + NOTCH_PX + 2, bottom: RULER_PX + TICKS_PX - 2, unpicturedPx: 5 };
/** Ticks closer than this are painted as one. */
const CLOSEST_PX = 2;

type Extent = Pick<PlacedBlock, 'block' | 'left' | 'right'>;

/** Where a draw lies in its pass's block, in the block's own units. Steps that are not draws share it evenly. */
export function cellIn(model: CaptureModel, { block, left, right }: Extent, draw: number): Interval {
  const { draws } = block.passes[0]!;
  const count = model.frame.passes[block.first]!.draw_count;
  const edge = (index: number) => left + (right - left) * (draws ? drawEdges(draws)[index]! : index / count);
  const index = draw - model.firstDraw(block.first);
  return { from: edge(index), to: edge(index + 1) };
}

/** In pixels. */
export const cellOf = (model: CaptureModel, scene: Pick<Scene, 'blocks'>, draw: number): Interval =>
  cellIn(model, scene.blocks[model.passOf(draw)]!, draw);

export function drawInBlock(model: CaptureModel, { block, left, right }: Extent, x: number): number {
  const { draws } = block.passes[0]!;
  const [count, share] = [model.frame.passes[block.first]!.draw_count, (x - left) / (right - left)];
  return (
    model.firstDraw(block.first) +
    (draws ? drawAt(drawEdges(draws), share) : clamp(Math.floor(share * count), 0, count - 1))
  );
}

/** What a pass's label is left of a block that is wide enough for both it and pictures. */
const LABEL_PX = 112;

export interface Tile {
  left: number;
  right: number;
  draw: number;
}

/** A pass's pictures on view, the latest first. Each ends where its draw does, so the playhead stands at its own picture's edge. */
export function tilesIn(model: CaptureModel, placed: Extent, width: number, viewWidth: number): Tile[] {
  const [first, last] = [model.firstDraw(placed.block.first), model.lastDraw(placed.block.first)];
  const tiles: Tile[] = [];
  for (let draw = drawInBlock(model, placed, viewWidth); draw >= first;) {
    const right = Math.round(cellIn(model, placed, draw).to) - 1;
    if (right < 0 || (draw < last && right - width < placed.left + LABEL_PX)) break;
    tiles.push({ left: right - width, right, draw });
    draw = Math.min(draw, drawInBlock(model, placed, right - width + 1)) - 1;
  }
  return tiles;
}

/** The draw nearest to an x. Of passes that overlap there the thinnest wins, or it could not be reached. */
export function drawNear(model: CaptureModel, scene: Pick<Scene, 'blocks'>, x: number): number | null {
  let [nearest, least] = [null as PlacedBlock | null, Infinity];
  for (const placed of scene.blocks) {
    if (!model.frame.passes[placed.block.first]!.draw_count) continue;
    const distance = Math.max(placed.left - x, x - placed.right, 0);
    const thinner = !!nearest && placed.right - placed.left <= nearest.right - nearest.left;
    if (distance < least || (distance === least && thinner)) [nearest, least] = [placed, distance];
  }
  return nearest && drawInBlock(model, nearest, x);
}

const middleOf = ({ from, to }: Interval) => (from + to) / 2;

export interface TickMarks {
  /** The draws that a search found, and those with a data fault. */
  found: readonly number[] | null;
  faults: readonly number[];
}

export const faultyDraws = (model: CaptureModel): number[] =>
  [...model.frame.draws.keys()].filter((index) => TRAITS.fault(model, model.frame.draws[index]!, index));

function tickColour({ theme }: Surface, model: CaptureModel, index: number): string {
  const draw = model.frame.draws[index]!;
  return draw.kind === 'Draw' || draw.kind === 'Dispatch'
    ? theme.programs[programSlot(programName(model, draw))]!
    : theme.link;
}

/** Calls `paint` for the draws on view, leaving out those that would fall on the one before. */
function eachOnView(
  model: CaptureModel,
  scene: Scene,
  draws: readonly number[],
  paint: (cell: Interval, draw: number) => void,
): void {
  let last = -Infinity;
  for (const draw of draws) {
    const cell = cellOf(model, scene, draw);
    if (cell.to < scene.left || cell.from > scene.width || Math.abs(cell.from - last) < CLOSEST_PX) continue;
    last = cell.from;
    paint(cell, draw);
  }
}

export function paintTicks(
  surface: Surface,
  scene: Scene,
  model: CaptureModel,
  { found, faults }: TickMarks,
): void {
  const { context, theme } = surface;
  const tick = (cell: Interval, draw: number, alpha: number) => {
    const left = Math.round(nearView(scene, cell.from));
    const width = Math.max(1, Math.round(nearView(scene, cell.to)) - left - 1);
    const top = model.isPictured(draw) === false ? TICK.bottom - TICK.unpicturedPx : TICK.top;
    surface.fill(tickColour(surface, model, draw), left, top, width, TICK.bottom - top, alpha);
    if (model.frame.draws[draw]!.kind === 'Clear' && width > 2) {
      surface.fill(theme.surface, left + 1, top + 1, width - 2, TICK.bottom - top - 2);
    }
  };

  for (const placed of scene.blocks) {
    const [pass, from, to] = [
      placed.block.first,
      Math.max(placed.left, scene.left),
      Math.min(placed.right, scene.width),
    ];
    const count = model.frame.passes[pass]!.draw_count;
    if (from > to || count === 0) continue;
    const last = drawInBlock(model, placed, to);
    for (let first = drawInBlock(model, placed, from); first <= last;) {
      const cell = cellIn(model, placed, first);
      const next = Math.max(first + 1, drawInBlock(model, placed, cell.from + CLOSEST_PX));
      // A tick that stands for several draws shows a pictured one, so that the few pictures of a large frame can be found.
      let draw = first;
      while (draw < next - 1 && model.isPictured(draw) === false) draw++;
      tick(cell, draw, found || placed.block.unread ? 0.25 : 0.9);
      first = next;
    }
  }

  const mark = (cell: Interval, colour: string, shape: string) => {
    context.fillStyle = colour;
    context.fill(new Path2D(`M${Math.round(middleOf(cell)) - 0.5} ${RULER_PX}${shape}Z`));
  };
  eachOnView(model, scene, found ?? [], (cell, draw) => {
    tick(cell, draw, 1);
    mark(cell, theme.accent, `m-3.5 0h7l-3.5 ${NOTCH_PX + 1}`);
  });
  eachOnView(model, scene, faults, (cell) => mark(cell, theme.error, 'm0 1l3.5 3l-3.5 3l-3.5 -3'));
}

/** Lights the tick of the draw, or of every draw of the pass, that is pointed at anywhere on the page. */
export function paintLit(
  surface: Surface,
  scene: Scene,
  model: CaptureModel,
  draw: number,
  wholePass: boolean,
): void {
  const { context, theme } = surface;
  const cell = cellOf(model, scene, draw);
  const from = wholePass ? cellOf(model, scene, model.firstDraw(model.passOf(draw))).from : cell.from;
  const left = Math.round(nearView(scene, from));
  const width = Math.max(1, Math.round(nearView(scene, cell.to)) - left - 1);
  if (!wholePass) surface.fill(theme.text, left, scene.top, width, scene.height, 0.08);
  context.strokeStyle = theme.text;
  context.lineWidth = 1.5;
  context.strokeRect(left - 1, TICK.top - 1, width + 2, TICK.bottom - TICK.top + 2);
  context.lineWidth = 1;
}

export function paintPlayhead(surface: Surface, scene: Scene, model: CaptureModel, draw: number): void {
  const { context, theme } = surface;
  const cell = cellOf(model, scene, draw);
  const [from, to] = [nearView(scene, cell.from), nearView(scene, cell.to)];
  if (to < scene.left || from > scene.width) return;
  // It stands at the draw's end, since the pictures are of what the draw left.
  const x = Math.round(to) - 1;
  surface.fill(theme.accent, from, RULER_PX, Math.max(0, x - from), TICKS_PX, 0.3);
  surface.fill(theme.surface, x - 1, RULER_PX, 4, scene.height, 0.6);
  surface.fill(theme.accent, x, RULER_PX - 4, 2, scene.height);
  surface.setFont(10.5, 650);
  const label = formatCount(draw + 1);
  const width = Math.max(22, surface.measure(label) + 12);
  const left = clamp(x + 1 - width / 2, scene.left, scene.width - width - 1);
  context.fillStyle = theme.accent;
  context.beginPath();
  context.roundRect(left, 4, width, RULER_PX - 7, 4);
  context.fill();
  surface.write(label, left + (width - surface.measure(label)) / 2, RULER_PX / 2 + 1, theme.surface);
}
