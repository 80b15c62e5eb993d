// Paints one lane of the timeline. Every kind of box differs from its neighbours in shape or texture too.
import { BOX_NAMES, formatSpan, titleOfBox, type Role } from '../client/timeline-describe';
import type { Box, BoxRow, EventKind } from '../client/timeline-types';
import type { Surface } from './surface';
import { PROGRAM_COLOURS, programSlot, type Theme } from './theme';

/** What the boxes of a lane are painted with. */
export interface Brush {
  surface: Surface;
  x(ms: number): number;
  /** Where the axis begins and ends. */
  left: number;
  right: number;
  /** Of the box's process. */
  colour(box: Box): string;
  /** What to call a box whose own title would say too little. */
  title?(box: Box): string | undefined;
  /** The core of a core's row. */
  core?: number;
}

interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** SVG paths to fill, in a box of 10 by 10. */
export const EVENT_GLYPHS: Record<EventKind, string> = {
  allocation: 'M5 0.5L10 9.5H0Z',
  release: 'M0 0.5H10L5 9.5Z',
  compile: 'M1 1H9V9H1Z',
  upload: 'M0.5 0L10 5L0.5 10L3 5Z',
  readback: 'M9.5 0L0 5L9.5 10L7 5Z',
  program: 'M5 0L10 5L5 10L0 5Z',
};
export const EVENT_TOKENS = {
  allocation: 'good',
  release: 'muted',
  compile: 'error',
  upload: 'gpu',
  readback: 'gpu',
  program: 'cpu',
} as const satisfies Record<EventKind, keyof Theme>;

const SPAN_TOKENS = ['render', 'transfer', 'compute', 'span'] as const;
/** The first few processes and cores share no colour, and amber, which means a wait, comes last. */
const PROCESS_SLOTS = [0, 3, 4, 5, 7, 2, 6, 1];
const CORE_SLOTS = [2, 6, 7, 5, 4, 3, 0, 1];
/** In less than this, a label is whole or absent. */
const LABEL_PX = 46;
/** At the end of a hitch, for its warning sign. */
export const SIGN_PX = 16;
const GLYPH_PX = 10;
/** Over a process's colour, in either theme. */
const FAINT_INK = '#10141a70';

export const processSlot = (index: number): number => PROCESS_SLOTS[index % PROGRAM_COLOURS]!;
export const coreSlot = (core: number): number => CORE_SLOTS[core % PROGRAM_COLOURS]!;
const coreColour = ({ programs, frame }: Theme, core: number | undefined) =>
  core === undefined ? frame : programs[coreSlot(core)]!;

/** On whole device pixels, at least one wide, and with a seam before the next if there is room for one. */
export function rectangleOf(brush: Pick<Brush, 'x'>, box: Box, top: number, height: number): Rectangle {
  const snap = (x: number) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  const left = snap(brush.x(box.begin));
  const width = Math.max(1, snap(brush.x(box.end)) - left);
  return { left, top, width: width >= 4 && box.kind !== 'merged' ? width - 1 : width, height: height - 1 };
}

function cover(surface: Surface, paint: string | CanvasPattern, at: Rectangle, alpha = 1): void {
  surface.fill(paint, at.left, at.top, at.width, at.height, alpha);
}

function dashedEdge({ context }: Surface, colour: string, { left, top, width, height }: Rectangle): void {
  context.strokeStyle = colour;
  context.setLineDash([3, 2]);
  context.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
  context.setLineDash([]);
}

/**
 * Writes the first of `texts` that fits the part of the box that is on view, or else the last cut short.
 * `backing` keeps it legible over a texture, of which some must still show.
 */
function label(brush: Brush, at: Rectangle, texts: string[], ink: string, backing = ''): void {
  const { surface } = brush;
  const left = Math.max(at.left, brush.left) + 4;
  const room = Math.min(at.left + at.width, brush.right) - left - (backing ? 17 : 3);
  if (room < 5 || at.height < 11) return;
  const text = texts.find((one) => surface.measure(one) <= room) ?? (room >= LABEL_PX && texts.at(-1));
  if (!text) return;
  if (backing)
    surface.fill(backing, left - 2, at.top + 2, Math.min(room, surface.measure(text)) + 4, at.height - 4);
  surface.write(text, left, at.top + at.height / 2 + 0.5, ink, room);
}

/** With `detail` if that fits too. */
const detailed = (text: string, detail: string) => (detail ? [`${text}  ${detail}`, text] : [text]);
const lengthText = (box: Box, at: Rectangle) => (at.width > 60 ? formatSpan(box.end - box.begin) : '');
const titleFor = (brush: Brush, box: Box, role: Role, at: Rectangle) =>
  at.width < 12 ? '' : (brush.title?.(box) ?? titleOfBox(box, role));

/** A merged box is ribbed, and as tall as the share of it that its parts cover. */
function merged(brush: Brush, box: Box, role: Role, at: Rectangle, colour: string): void {
  const { surface } = brush;
  const height = role === 'events' ? at.height : Math.max(3, Math.round((box.fill ?? 1) * at.height));
  const bar = { ...at, top: at.top + at.height - height, height };
  cover(surface, colour, bar, 0.65);
  cover(surface, surface.texture('ribs', colour), bar);
  if (at.width < 50) return;
  const mark = box.basis && box.basis !== 'measured' ? '≈ ' : '';
  label(brush, at, [mark + titleFor(brush, box, role, at), ''], surface.theme.text, surface.theme.surface);
}

function packet(brush: Brush, box: Box, role: Role, at: Rectangle): void {
  const { surface } = brush;
  const { theme } = surface;
  const colour = brush.colour(box);
  const basis = role === 'spans' ? 'measured' : (box.basis ?? 'measured');
  const solid = basis === 'measured' && !box.queued;
  const narrow = at.width < 4;
  cover(surface, colour, at, solid ? 1 : narrow ? 0.6 : basis === 'unknown' ? 0.12 : 0.38);
  if (narrow) return;
  if (box.kind === 'present') cover(surface, surface.texture('hatch', solid ? FAINT_INK : colour), at);
  if (basis !== 'measured') dashedEdge(surface, colour, at);
  const mark = { measured: '', estimated: '≈ ', unknown: '? ' }[basis];
  const backing = box.kind !== 'present' ? '' : solid ? colour : theme.surface;
  const detail = role === 'context' ? (box.queued ? 'queued' : '') : lengthText(box, at);
  // The packet's name outlasts its process's.
  const texts = [
    ...detailed(mark + titleFor(brush, box, role, at), backing ? '' : detail),
    mark + titleOfBox(box, role),
  ];
  label(brush, at, texts, solid ? theme['on-program'] : theme.text, backing);
}

/** A bar as tall as the share that ran, under a faint one for the share that waited for a core. */
function proportions(brush: Brush, box: Box, role: Role, at: Rectangle, colour: string): void {
  const { surface } = brush;
  const { theme } = surface;
  const floor = at.top + at.height;
  const tall = (share = 0) => (share > 0 ? Math.max(1, share * at.height) : 0);
  const [ran, waited] = [tall(box.fill), tall(box.ready)];
  if (box.kind === 'share') cover(surface, theme.muted, at, 0.12);
  else surface.fill(theme.muted, at.left, floor - 1, at.width, 1, 0.4);
  surface.fill(colour, at.left, floor - ran, at.width, ran, role === 'idle' || role === 'other' ? 0.45 : 0.9);
  surface.fill(theme.trouble, at.left, Math.max(at.top, floor - ran - waited), at.width, waited, 0.35);
  if (at.width > 260) label(brush, at, [titleFor(brush, box, role, at), ''], theme.text, theme.surface);
}

function running(brush: Brush, box: Box, role: Role, at: Rectangle): void {
  const { surface } = brush;
  const { theme, context } = surface;
  const own = role === 'states';
  const colour = own ? coreColour(theme, box.core) : brush.colour(box);
  // Drawn a pixel wide and at full height, a thread that wakes often and briefly would look busy.
  const pixels = brush.x(box.end) - brush.x(box.begin);
  if (pixels < 1) {
    const height = Math.max(3, Math.round(pixels * at.height));
    return cover(surface, colour, { ...at, top: at.top + at.height - height, height });
  }
  // In a core's row, the thread's name outlasts its process's.
  const title = own ? '' : titleFor(brush, box, role, at);
  cover(surface, colour, at);
  const core = box.core === undefined ? ['Running', ''] : [`Core ${box.core}`, String(box.core)];
  label(brush, at, own ? core : [title, title.slice(title.indexOf(': ') + 1).trim()], theme['on-program']);
  if (!box.preempted || at.width < 4) return;
  const [right, size] = [at.left + at.width, Math.min(6, at.width)];
  context.fillStyle = theme['on-program'];
  context.beginPath();
  context.moveTo(right, at.top);
  context.lineTo(right, at.top + size);
  context.lineTo(right - size, at.top);
  context.fill();
}

function paintBox(brush: Brush, box: Box, role: Role, at: Rectangle): void {
  const { surface } = brush;
  const { theme } = surface;
  const plain = (colour: string) => {
    cover(surface, colour, at);
    label(brush, at, detailed(titleFor(brush, box, role, at), lengthText(box, at)), theme.text);
  };
  const textured = (texture: 'hatch' | 'dots', colour: string, texts: string[]) => {
    cover(surface, colour, at, at.width < 4 ? 0.8 : 0.16);
    cover(surface, surface.texture(texture, colour), at, texture === 'dots' ? 0.45 : 0.9);
    label(brush, at, [...texts, ''], theme.text, theme.surface);
  };
  switch (box.kind) {
    case 'merged':
    case 'share':
      if (role === 'states') return proportions(brush, box, role, at, coreColour(theme, box.core));
      if (role === 'idle') return proportions(brush, box, role, at, coreColour(theme, brush.core));
      if (role === 'other') return proportions(brush, box, role, at, theme.muted);
      if (role === 'running') return proportions(brush, box, role, at, brush.colour(box));
      if (role === 'gpu' || role === 'context') return merged(brush, box, role, at, brush.colour(box));
      return merged(brush, box, role, at, role === 'vsync' ? theme.error : theme.link);
    case 'packet':
    case 'present':
      return packet(brush, box, role, at);
    case 'frame':
      cover(surface, at.width < 4 ? theme.link : theme.group, at, at.width < 4 && box.frame! % 2 ? 0.6 : 1);
      if (box.captured) cover(surface, surface.texture('dots', theme.muted), at, 0.4);
      if (box.interrupted) cover(surface, surface.texture('hatch', theme.muted), at, 0.5);
      return;
    case 'missed':
      return textured('hatch', theme.error, ['Missed']);
    case 'phase':
      plain(theme.group);
      return surface.fill(theme.link, at.left, at.top, 1, at.height);
    case 'span':
      return plain(theme[SPAN_TOKENS[programSlot(box.name ?? '') % SPAN_TOKENS.length]!]);
    case 'fence':
    case 'acquire':
    case 'finish':
    case 'readback':
      return textured('dots', theme.trouble, [
        ...detailed(titleOfBox(box, role), lengthText(box, at)),
        BOX_NAMES[box.kind],
        'Wait',
      ]);
    case 'running':
      return running(brush, box, role, at);
    case 'ready':
      cover(surface, theme.trouble, at, 0.18);
      surface.fill(theme.trouble, at.left, at.top + at.height - 2, at.width, 2);
      return label(brush, { ...at, height: at.height - 2 }, [BOX_NAMES.ready, 'No core', ''], theme.text);
    case 'sleeping':
      return surface.fill(theme.muted, at.left, at.top + at.height - 1, at.width, 1, 0.4);
    case 'idle':
      cover(surface, coreColour(theme, brush.core), at, 0.35);
      return label(brush, at, ['Idle'], theme.text);
    case 'other':
      return textured('dots', theme.muted, ['Other']);
    case 'event':
      return;
  }
}

export function paintLane(brush: Brush, boxes: BoxRow, role: Role, top: number, height: number): void {
  brush.surface.setFont(role === 'states' || height < 15 ? 10 : 11, role === 'phases' ? 600 : 450);
  for (const box of boxes) paintBox(brush, box, role, rectangleOf(brush, box, top, height));
}

/** Frames' labels go on after their tints. */
export function labelFrames(
  brush: Brush,
  boxes: BoxRow,
  top: number,
  height: number,
  marksOf: (box: Box) => { label: string; hitch: boolean }[],
): void {
  const { surface } = brush;
  surface.setFont(11, 450);
  for (const box of boxes) {
    const at = rectangleOf(brush, box, top, height);
    if (box.kind !== 'frame' || at.width < 30) continue;
    const marks = marksOf(box);
    const verdict = marks.find(({ hitch }) => !hitch)?.label ?? '';
    if (marks.some(({ hitch }) => hitch)) at.width = Math.min(at.width, brush.right - at.left) - SIGN_PX;
    const [number, length] = [`#${box.frame}`, formatSpan(box.end - box.begin)];
    const texts = [[number, length, verdict].join('  ').trim(), `${number}  ${length}`, length];
    label(brush, at, [...texts, ''], surface.theme.text);
  }
}

const glyphs = new Map<EventKind, Path2D>();

/** A glyph where each begins, and a bar for as long as it lasts. `lit` ones are a search's matches. */
export function paintEvents(brush: Brush, boxes: BoxRow, top: number, height: number, lit = false): void {
  const { surface } = brush;
  const { theme, context } = surface;
  const middle = top + (height - 1) / 2;
  surface.setFont(10.5);
  let last = -Infinity;
  boxes.forEach((box, index) => {
    const at = rectangleOf(brush, box, top, height);
    const kind = box.event ?? 'program';
    const severe = box.severity === 'error' ? theme.error : box.severity === 'warning' && theme.trouble;
    const colour = lit ? theme.accent : severe || (box.event ? theme[EVENT_TOKENS[kind]] : theme.link);
    if (lit) surface.fill(theme.accent, at.left - 6, top, Math.max(12, at.width + 6), height - 1, 0.22);
    const next = Math.min(brush.right, boxes[index + 1] ? brush.x(boxes[index + 1]!.begin) - 6 : Infinity);
    // A glyph that has no room is a tick.
    const crowded = at.left - last < GLYPH_PX;
    last = at.left;
    if (box.kind === 'merged' && at.width > GLYPH_PX) return merged(brush, box, 'events', at, colour);
    if (crowded) return surface.fill(colour, at.left, top + 3, at.width, height - 7, at.width > 2 ? 0.6 : 1);
    if (at.width > 2) surface.fill(colour, at.left, top + height - 4, at.width, 2);
    if (!glyphs.has(kind)) glyphs.set(kind, new Path2D(EVENT_GLYPHS[kind]));
    const [x, y] = [Math.round(at.left) - GLYPH_PX / 2, Math.round(middle) - GLYPH_PX / 2];
    context.translate(x, y);
    context.fillStyle = colour;
    context.fill(glyphs.get(kind)!);
    context.translate(-x, -y);
    const left = Math.max(at.left + 8, brush.left + 4);
    if (next - left > 30) surface.write(titleOfBox(box, 'events'), left, middle, theme.text, next - left);
  });
}
