// Paints two scopes on one time axis, the base above the head, with each pass joined to its twin.
import {
  briefChange,
  shapeOf,
  SIDE_TITLES,
  SIDES,
  toneOf,
  TONES,
  type SideName,
} from '../client/compare-describe';
import type { PassChange } from '../client/compare-types';
import { formatMs, formatPartial } from '../client/format';
import type { Interval } from '../client/parameters';
import { Chart, type ChartListener } from './compare-chart';
import { blockAt, scopeLength, type PassBlock, type Scopes } from './compare-layout';
import type { Point } from './gestures';
import { KIND_GLYPHS, KIND_TOKENS } from './glyphs';
import { paintGlyph } from './paint-blocks';
import { lengthOf } from './viewport';

const DEEPEST_ZOOM_MS = 0.001;
const RULER_PX = 22;
const BLOCK_PX = 36;
const CALLOUT_PX = 24;
const REACH_PX = 3;
const PADDING_PX = 5;
const SHORTEST_LABEL_PX = 26;

export interface ScopesContent {
  scopes: Scopes;
  names: Record<SideName, string>;
  selected: PassChange | null;
}

export class AlignedScopes extends Chart<ScopesContent, PassBlock> {
  constructor(canvas: HTMLCanvasElement, listener: ChartListener<PassBlock>) {
    super(canvas, listener, DEEPEST_ZOOM_MS);
  }

  /** Shows a pass on both sides, with some of its neighbours. */
  override zoomTo(block: PassBlock): void {
    const twin = block.twin ?? block;
    const [from, to] = [Math.min(block.from, twin.from), Math.max(block.to, twin.to)];
    this.viewport.show({ from: from - (to - from) / 4, to: to + (to - from) / 4 });
  }

  protected get left(): number {
    return this.surface.width < 560 ? 68 : 124;
  }

  protected extent({ scopes }: ScopesContent): [Interval] {
    return [{ from: 0, to: Math.max(scopeLength(scopes.base), scopeLength(scopes.head)) || 1 }];
  }

  protected hitAt({ scopes }: ScopesContent, { x, y }: Point): PassBlock | null {
    const side = SIDES.find((one) => Math.abs(y - this.top(one) - BLOCK_PX / 2) < BLOCK_PX / 2 + 10);
    return side && x >= this.left ? blockAt(scopes[side], this.valueAt(x), REACH_PX / this.scale) : null;
  }

  protected paint({ scopes, names, selected }: ScopesContent, hit: PassBlock | null): void {
    const { surface, left } = this;
    const { theme, width, height } = surface;
    const all = [...scopes.base, ...scopes.head];
    const onView = all.filter(({ from, to }) => to >= this.view.from && this.xOf(from) <= width);
    for (const side of SIDES) {
      const top = this.top(side);
      surface.fill(theme.stripe, 0, top - 3, width, BLOCK_PX + 6);
      surface.setFont(11.5, 600);
      const used = surface.write(SIDE_TITLES[side], 12, top + 10, theme.text) + 6;
      surface.setFont(11);
      surface.write(names[side], 12 + used, top + 10, theme.muted, left - used - 18);
      const untimed = scopes[side].filter(({ pass }) => pass[`${side}_ms`] === null).length;
      const timed = untimed < scopes[side].length;
      const total = formatPartial(timed ? scopeLength(scopes[side]) : null, untimed, formatMs);
      surface.write(total, 12, top + 26, theme.muted, left - 14);
      if (!timed)
        surface.write(
          untimed ? 'Its passes have no times' : 'No passes to compare',
          left + 12,
          top + BLOCK_PX / 2,
          theme.muted,
        );
    }
    this.paintTimes(6, height, RULER_PX / 2 + 0.5);
    surface.setFont(10.5, 600);
    surface.write(
      all[0]?.pass.clock === 'cpu' ? 'CPU time' : 'GPU time',
      12,
      RULER_PX / 2 + 0.5,
      theme.muted,
    );
    surface.fill(theme.border, 0, RULER_PX - 1, width, 1);
    surface.fill(theme.border, left - 1, 0, 1, height);

    surface.clipped(left, RULER_PX, width - left, height, () => {
      for (const block of scopes.base) this.paintRibbon(block, block.pass === (hit?.pass ?? selected));
      for (const block of onView) this.paintBlock(block);
      for (const block of onView) {
        if (block.pass === hit?.pass) this.stroke(this.outline(block), theme.text, 2);
        else if (block.pass === selected)
          this.stroke(this.outline(block), this.ink(block) ?? theme.accent, 2);
      }
      for (const side of SIDES) this.paintCallouts(onView, side, selected);
    });
  }

  private top(side: SideName): number {
    return side === 'base' ? RULER_PX + CALLOUT_PX : this.surface.height - CALLOUT_PX - BLOCK_PX;
  }

  private pixels(block: PassBlock): [left: number, width: number] {
    const left = Math.round(this.xOf(block.from));
    return [left, Math.max(2, Math.round(this.xOf(block.to)) - left - 1)];
  }

  private outline(block: PassBlock): Path2D {
    const [left, width] = this.pixels(block);
    const path = new Path2D();
    path.roundRect(left, this.top(block.side), width, BLOCK_PX, width > 8 ? 3 : 0);
    return path;
  }

  /** The colour of a pass whose verdict is news. */
  private ink({ pass }: PassBlock): string | null {
    const { error, good, trouble } = this.surface.theme;
    const tone = toneOf(pass);
    return tone === 'regression'
      ? error
      : tone === 'improvement'
        ? good
        : tone === 'accepted'
          ? trouble
          : null;
  }

  private paintRibbon(base: PassBlock, focused: boolean): void {
    // A ribbon that narrowed to nothing would draw an unknown time as none.
    if (!base.twin || base.pass.base_ms === null || base.pass.head_ms === null) return;
    const { context, theme } = this.surface;
    const [[a, aWidth], [b, bWidth]] = [this.pixels(base), this.pixels(base.twin)];
    const [top, bottom] = [this.top('base') + BLOCK_PX + 1, this.top('head') - 1];
    const middle = (top + bottom) / 2;
    const ink = this.ink(base);
    context.beginPath();
    context.moveTo(a, top);
    context.bezierCurveTo(a, middle, b, middle, b, bottom);
    context.lineTo(b + bWidth, bottom);
    context.bezierCurveTo(b + bWidth, middle, a + aWidth, middle, a + aWidth, top);
    context.fillStyle = ink ?? (focused ? theme.accent : theme.link);
    context.globalAlpha = ink || focused ? 0.34 : 0.16;
    context.fill();
    context.globalAlpha = 1;
  }

  private paintBlock(block: PassBlock): void {
    const { surface } = this;
    const { context, theme } = surface;
    const { pass, side } = block;
    const [outline, top] = [this.outline(block), this.top(side)];
    if (pass[`${side}_ms`] === null) return this.stroke(outline, theme.muted, 1, [2, 2]);
    const kind = shapeOf(pass, side)?.kind ?? 'render';
    const ink = this.ink(block);
    const solid = ink !== null && (side === 'head' || !block.twin);
    context.fillStyle = solid ? ink : theme[KIND_TOKENS[kind]];
    context.fill(outline);
    const colour = solid ? theme.surface : theme.text;
    const [left, width] = this.pixels(block);
    if (!block.twin) {
      const edge = side === 'head' ? top : top + BLOCK_PX - 5;
      surface.fill(surface.texture('hatch', colour), left, edge, width, 5);
    }

    let x = Math.max(left, this.left) + PADDING_PX;
    const end = Math.min(left + width, surface.width) - PADDING_PX + 2;
    if (end - x < SHORTEST_LABEL_PX) return;
    const time = (shapeOf(pass, side)!.places.length > 1 ? '~' : '') + formatMs(lengthOf(block));
    surface.setFont(10.5);
    if (surface.measure(time) <= end - x) surface.write(time, x, top + 25, colour);
    const glyph = KIND_GLYPHS[kind];
    if (glyph) {
      paintGlyph(surface, glyph, x, top + 12, colour);
      x += 14;
    }
    surface.setFont(11, solid ? 650 : 500);
    surface.write(side === 'base' ? (pass.base_name ?? pass.name) : pass.name, x, top + 12, colour, end - x);
  }

  /** Names what changed beside its block, however thin that is. Where they collide, the larger change wins. */
  private paintCallouts(blocks: PassBlock[], side: SideName, selected: PassChange | null): void {
    const { surface } = this;
    const weight = ({ pass }: PassBlock) => (pass === selected ? 1e9 : Math.abs(pass.change_ms ?? 0));
    const notable = blocks
      .filter((block) => block.side === side && (side === 'head' || block.pass.status === 'removed'))
      .filter((block) => this.ink(block) || block.pass.status !== 'matched' || block.pass === selected)
      .sort((a, b) => weight(b) - weight(a));
    const [y, stem] =
      side === 'base'
        ? [this.top(side) - 13, this.top(side) - 5]
        : [surface.height - 11, surface.height - CALLOUT_PX];
    const taken: Interval[] = [];
    const named = new Set<PassChange>();
    surface.setFont(11, 600);
    for (const block of notable) {
      const { pass } = block;
      const ink = this.ink(block);
      const colour = ink ?? surface.theme.muted;
      const [left, width] = this.pixels(block);
      const middle = (Math.max(left, this.left) + Math.min(left + width, surface.width)) / 2;
      const name = pass.name.length > 32 ? `${[...pass.name].slice(0, 30).join('')}…` : pass.name;
      const sign = ink ? TONES[toneOf(pass)].sign : '';
      for (const text of named.has(pass) ? [sign] : [`${sign} ${name} ${briefChange(pass)}`.trim(), sign]) {
        const room = surface.measure(text);
        const from = Math.max(this.left + 4, Math.min(middle - room / 2, surface.width - room - 4));
        if (!text || taken.some((other) => from < other.to + 8 && from + room + 8 > other.from)) continue;
        if (text !== sign) named.add(pass);
        taken.push({ from, to: from + room });
        surface.fill(colour, Math.round(middle), stem, 1, 5);
        surface.write(text, from, y, colour, surface.width - from);
        break;
      }
    }
  }
}
