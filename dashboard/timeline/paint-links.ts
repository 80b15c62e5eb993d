// Paints the curves from writers to readers. Each runs along the lane of the texture that it carries, and turns
// into its reader from above or below. Earlier passes lie to the left of that turn, so it crosses few of them.
import type { Link } from './layout';
import { blockBands, nearView, type LaneRow, type PlacedBlock, type Scene } from './scope-scene';
import type { Surface } from './surface';

const ARROW_PX = 5;
const TURN_PX = 36;
/** Curves into one reader land this far apart, if it is wide enough. */
const LANDING_GAP_PX = 7;
const LOOP_DEPTH_PX = 9;

export interface Route {
  link: Link;
  line: Path2D;
  arrow: Path2D;
}

/** An arrowhead whose tip is at x, y and points along dx, dy. */
function arrowhead(x: number, y: number, dx: number, dy: number): Path2D {
  const [baseX, baseY] = [x - dx * ARROW_PX, y - dy * ARROW_PX];
  return new Path2D(`M${x} ${y}L${baseX + dy * 3} ${baseY + dx * 3}L${baseX - dy * 3} ${baseY - dx * 3}Z`);
}

function route(scene: Scene, link: Link, source: LaneRow, reader: PlacedBlock, landing: number): Route {
  const writer = link.from === null ? undefined : scene.blocks[link.from];
  const left = nearView(scene, writer?.left ?? scene.origin);
  const right = nearView(scene, writer?.right ?? scene.origin);
  const x = Math.round(nearView(scene, landing)) + 0.5;
  const from = blockBands(source);
  // At the height of the draws, a curve is clear of the labels above them.
  const y = Math.round((from.strip + from.bottom) / 2) + 0.5;
  const line = new Path2D();

  const distance = (row: LaneRow) => Math.abs(row.top - source.top);
  const target = reader.rows.reduce((nearest, row) => (distance(row) < distance(nearest) ? row : nearest));
  if (target === source) {
    const edge = nearView(scene, reader.left);
    if (edge - right > 2 * ARROW_PX) {
      line.moveTo(right, y);
      line.lineTo(edge - ARROW_PX, y);
      return { link, line, arrow: arrowhead(edge, y, 1, 0) };
    }
    const [start, low] = [right - Math.min(ARROW_PX, right - left), from.bottom + LOOP_DEPTH_PX + ARROW_PX];
    line.moveTo(start, from.bottom);
    line.bezierCurveTo(start, low, x, low, x, from.bottom + ARROW_PX);
    return { link, line, arrow: arrowhead(x, from.bottom, 0, -1) };
  }

  const down = target.top > source.top ? 1 : -1;
  const tip = down > 0 ? blockBands(target).top : blockBands(target).bottom;
  const start = x > right ? right : x < left ? left : x;
  const turn = x - Math.sign(x - start) * Math.min(TURN_PX, Math.abs(x - start));
  const end = tip - down * ARROW_PX;
  line.moveTo(start, y);
  line.lineTo(turn, y);
  line.quadraticCurveTo(x, y, x, y + down * Math.min(TURN_PX, Math.abs(end - y)));
  line.lineTo(x, end);
  return { link, line, arrow: arrowhead(x, tip, 0, down) };
}

export function routeLinks(scene: Scene): Route[] {
  const byReader = new Map<number, { link: Link; source: LaneRow }[]>();
  for (const link of scene.layout.links) {
    const source = scene.rowOfLane.get(link.lane);
    if (source && !byReader.get(link.to)?.push({ link, source })) byReader.set(link.to, [{ link, source }]);
  }
  return [...byReader].flatMap(([index, inputs]) => {
    const reader = scene.blocks[index]!;
    const row = reader.rows[0];
    if (!row) return [];
    const gap = Math.min(LANDING_GAP_PX, (reader.right - reader.left) / (inputs.length + 1));
    // The nearest lane lands first, so that the curves nest and do not cross.
    return inputs
      .sort((a, b) => Math.abs(a.source.top - row.top) - Math.abs(b.source.top - row.top))
      .map(({ link, source }, place) => route(scene, link, source, reader, reader.left + gap * (place + 1)));
  });
}

export function paintRoutes({ context }: Surface, routes: Route[], colour: string): void {
  context.strokeStyle = context.fillStyle = colour;
  for (const { link, line, arrow } of routes) {
    context.setLineDash(link.earlierFrame ? [4, 3] : []);
    context.stroke(line);
    context.fill(arrow);
  }
  context.setLineDash([]);
}
