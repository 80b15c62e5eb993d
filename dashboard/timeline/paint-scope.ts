// Paints the scope: its lanes, ruler, brackets, CPU spans and spike mark around the passes.
import { isUnlabelled, numberPasses } from '../client/describe';
import { describeLane, formatCount, formatMs, plural } from '../client/format';
import { KIND_GLYPHS, OPEN_GROUP_GLYPH } from './glyphs';
import { sumKnown } from './layout';
import { paintBlocks, paintGlyph, type Adorn, type Mark } from './paint-blocks';
import { BAR_PX, hiddenLanes, RULER_PX, type Box, type Hit, type Scene } from './scope-scene';
import type { Surface } from './surface';
import { decimalsFor, decimalStep, ticks } from './ticks';

const TICK_SPACING_PX = 72;
const NAME_INSET_PX = 12;
export const HINT_PX = 16;
/** A lane this tall has its size and format under its name. */
const TWO_LINES_PX = 30;
const AXIS_NAMES = { gpu: 'GPU time', cpu: 'CPU time', order: 'Pipeline order' };

interface Tick {
  x: number;
  label: string;
}

function rulerTicks(scene: Scene): Tick[] {
  if (scene.layout.axis === 'order') {
    const numbers = numberPasses(scene.frame.passes);
    let free = -Infinity;
    return scene.blocks.flatMap(({ left, block }) => {
      const number = scene.firstStep?.(block.first) ?? numbers[block.first];
      if (!number || left < scene.left - 1 || left > scene.right || left < free) return [];
      const label = formatCount(number);
      free = left + Math.max(28, 7 * label.length + 10);
      return { x: left, label };
    });
  }
  const valueAt = (x: number) => (x - scene.origin) / scene.scale;
  const step = decimalStep(TICK_SPACING_PX / scene.scale);
  const [unit, unitMs] = step >= 200 ? ['s', 1000] : ['ms', 1];
  return ticks({ from: valueAt(scene.left), to: valueAt(scene.right) }, step).map((ms) => ({
    x: scene.origin + ms * scene.scale,
    label: ms === 0 ? '0' : `${(ms / unitMs).toFixed(decimalsFor(step / unitMs))} ${unit}`,
  }));
}

function paintLaneNames(surface: Surface, scene: Scene, hit: Hit | null): void {
  const { context, theme } = surface;
  const inset = NAME_INSET_PX + (scene.picturePx ?? 0);
  const room = scene.left - inset - 6;
  for (const { lane, top, bottom, alpha } of scene.rows) {
    if (bottom < scene.top || top > scene.height) continue;
    const written = hit?.what === 'block' && hit.block.lanes.includes(lane.id);
    context.globalAlpha = alpha;
    if (written) surface.fill(theme.accent, 0, top + 2, 3, bottom - top - 4);
    const about = isUnlabelled(lane) && lane.kind !== 'screen' ? '' : describeLane(lane);
    const middle = (top + bottom) / 2;
    surface.setFont(11.5, lane.kind === 'screen' ? 650 : 500);
    const twoLines = about !== '' && bottom - top >= TWO_LINES_PX;
    // Lanes named by size and format differ at the end, which a cut would take.
    const numbered = isUnlabelled(lane) && / #\d+$/.test(lane.name) && surface.measure(lane.name) > room;
    const name = numbered ? lane.name.replace(` ${lane.format}`, '') : lane.name;
    const used = surface.write(name, inset, twoLines ? middle - 5.5 : middle, theme.text, room);
    surface.setFont(10);
    if (twoLines) {
      surface.write(about, inset, middle + 7, theme.muted, room);
    } else if (about) {
      const brief = [about, describeLane({ ...lane, samples: 1, layers: 1, levels: 1 }), lane.format ?? ''];
      const fitting = brief.find((text) => used + 8 + surface.measure(text) <= room) ?? '';
      surface.write(fitting, inset + room - surface.measure(fitting), middle + 0.5, theme.muted);
    }
  }
  context.globalAlpha = 1;
  surface.setFont(10);
  for (const { name, top } of scene.contexts) {
    surface.write(`${name} · this frame`, NAME_INSET_PX, top + BAR_PX / 2, theme.muted, room);
  }
}

/** Fills a bracket or span, and returns the part of it that can take a label. */
function paintBar(surface: Surface, scene: Scene, box: Box, colour: string, alpha: number) {
  const left = Math.round(Math.max(box.left, scene.left));
  const width = Math.round(Math.min(box.right, scene.width)) - left;
  if (width >= 0) surface.fill(colour, left, box.top + 1, Math.max(1, width - 1), BAR_PX - 2, alpha);
  return { x: left + 4, y: box.top + BAR_PX / 2 + 0.5, room: width - 8 };
}

function paintBrackets(surface: Surface, scene: Scene, hit: Hit | null): void {
  const { theme } = surface;
  surface.setFont(10.5, 500);
  for (const bracket of scene.brackets) {
    const { group } = bracket;
    const strong = group.folded || (hit?.what === 'group' && hit.group === group);
    const { x, y, room } = paintBar(surface, scene, bracket, theme.group, strong ? 1 : 0.55);
    if (room < 8) continue;
    if (room < 14 + surface.measure(group.name) && surface.write(group.name, x, y, theme.text, room))
      continue;
    paintGlyph(surface, group.folded ? KIND_GLYPHS.group! : OPEN_GROUP_GLYPH, x, y, theme.muted);
    const used = 14 + surface.write(group.name, x + 14, y, theme.text, room - 14) + 6;
    const ms = sumKnown(scene.layout.blocks.slice(group.first, group.last + 1).map((block) => block.figure));
    if (scene.layout.axis !== 'order' && ms !== null && used + surface.measure(formatMs(ms)) <= room) {
      surface.write(formatMs(ms), x + used, y, theme.muted);
    }
  }
}

function paintSpans(surface: Surface, scene: Scene): void {
  surface.setFont(10.5);
  for (const box of scene.spans) {
    const { x, y, room } = paintBar(surface, scene, box, surface.theme.span, 1);
    if (room > 20) surface.write(box.span.name, x, y, surface.theme.text, room);
  }
}

function paintRuler(surface: Surface, scene: Scene, marks: Tick[]): void {
  const { theme } = surface;
  const y = RULER_PX / 2 + 0.5;
  surface.setFont(10.5, 600);
  const byStep = scene.firstStep && scene.layout.axis === 'order';
  surface.write(AXIS_NAMES[scene.layout.axis] + (byStep ? ', by step' : ''), NAME_INSET_PX, y, theme.muted);
  let end = scene.spikeBox?.left ?? scene.width;
  if (scene.layout.axis !== 'order' && !scene.spikeBox && scene.view.from === 0) {
    const span = formatMs(scene.view.to).replace(/\.0+ /, ' ');
    end = scene.right - surface.measure(span) - 5;
    surface.write(span, end, y, theme.text);
  }
  surface.setFont(10.5);
  if (scene.bracketRows) surface.write('Debug groups', NAME_INSET_PX, RULER_PX + BAR_PX / 2, theme.muted);
  for (const { x, label } of marks) {
    if (x + surface.measure(label) + 12 > end) continue;
    surface.fill(theme.border, Math.round(x), 6, 1, RULER_PX - 6);
    surface.write(label, x + 5, y, theme.muted);
  }
}

function paintSpike(surface: Surface, scene: Scene): void {
  const { context, theme } = surface;
  if (!scene.spike || !scene.spikeBox) return;
  const { left, right, top, bottom } = scene.spikeBox;
  const middle = (top + bottom) / 2;
  surface.fill(theme.trouble, scene.width - 2, top, 2, scene.height, 0.45);
  context.fillStyle = theme.trouble;
  context.fill(new Path2D(`M${left} ${top}H${right - 8}L${right} ${middle}L${right - 8} ${bottom}H${left}Z`));
  surface.setFont(10.5, 650);
  const label = formatMs(scene.spike.ms);
  surface.write(label, (left + right - 6 - surface.measure(label)) / 2, middle + 0.5, theme.surface);
}

/** Says that there are more lanes to scroll to, since many systems hide their scroll bars. */
export function paintScrollHints(surface: Surface, scene: Scene): void {
  const { context, theme } = surface;
  const hidden = hiddenLanes(scene);
  // A lane under a bar is out of sight too.
  const covered = hiddenLanes({ rows: scene.rows, top: scene.top + HINT_PX, height: scene.height - HINT_PX });
  const [above, below] = [hidden.above && covered.above, hidden.below && covered.below];
  surface.setFont(10.5, 600);
  for (const [count, top, down] of [
    [above, scene.top + 1, -1],
    [below, scene.height - HINT_PX, 1],
  ] as const) {
    if (count === 0) continue;
    const y = top + HINT_PX / 2;
    surface.fill(theme.group, 0, top, scene.left - 1, HINT_PX);
    surface.fill(theme.accent, 0, down > 0 ? scene.height - 1 : top, scene.width, 1, 0.6);
    context.fillStyle = theme.text;
    context.fill(new Path2D(`M${NAME_INSET_PX} ${y - 2 * down}h8l-4 ${5 * down}Z`));
    const x = NAME_INSET_PX + 13;
    surface.write(plural(count, 'more lane'), x, y, theme.text, scene.left - x);
  }
}

export function paintScope(
  surface: Surface,
  scene: Scene,
  hit: Hit | null,
  selected: Mark | null,
  adorn?: Adorn,
): void {
  const { theme } = surface;
  const { left, top, width, height } = scene;
  const marks = rulerTicks(scene);

  surface.clipped(0, top, width, height - top, () => {
    scene.rows.forEach((row, index) => {
      const [y, rowHeight] = [Math.round(row.top), Math.round(row.bottom) - Math.round(row.top)];
      if (index % 2 === 0) surface.fill(theme.stripe, 0, y, width, rowHeight, row.alpha);
    });
    paintLaneNames(surface, scene, hit);
  });
  for (const { x } of marks) surface.fill(theme.grid, Math.round(x), RULER_PX, 1, height);
  surface.fill(theme.border, left - 1, 0, 1, height);
  surface.fill(theme.border, scene.right, 6, 1, height);
  surface.fill(theme.border, 0, RULER_PX - 1, width, 1);
  if (top > RULER_PX) surface.fill(theme.border, 0, top, width, 1);

  surface.clipped(left, top + 1, width - left, height - top, () => {
    paintSpans(surface, scene);
    paintBlocks(surface, scene, hit?.what === 'block' ? hit : null, selected, adorn);
  });
  paintScrollHints(surface, scene);
  paintBrackets(surface, scene, hit);
  paintRuler(surface, scene, marks);
  paintSpike(surface, scene);
}
