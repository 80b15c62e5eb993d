// What the inspector shows, as a value, and that value's part of a URL.
import type { CapturePass } from './capture-types';

export const PICTURE_MODES = ['picture', 'change', 'wipe'] as const;
export type PictureMode = (typeof PICTURE_MODES)[number];

export interface Texel {
  x: number;
  y: number;
}

/** The middle of the view, as shares of the picture, and how many times larger than fitted it is. */
export interface PictureZoom {
  x: number;
  y: number;
  times: number;
}

export interface InspectorState {
  /** From `outputSubject` or `inputSubject`. Null, or one that the draw lacks, is its pass's first output. */
  subject: string | null;
  mode: PictureMode;
  /** The chosen texel, from the top left of the full-size picture. */
  texel: Texel | null;
  /** Of a texture, or a live target. */
  level: number;
  layer: number;
  stencil: boolean;
  zoom: PictureZoom | null;
}

export const DEFAULT_INSPECTOR: InspectorState = {
  subject: null,
  mode: 'picture',
  texel: null,
  level: 0,
  layer: 0,
  stencil: false,
  zoom: null,
};

/** Such as "color0" or "depth", which go on meaning the same when a step leads into another pass. */
export function outputSubject({ outputs }: CapturePass, index: number): string {
  const names = outputs.map(({ aspect, slot }) =>
    aspect !== 'Color' ? aspect.toLowerCase() : slot < 16 ? `color${slot}` : 'storage',
  );
  const name = names[index] ?? '';
  const repeats = names.slice(0, index).filter((other) => other === name).length;
  return repeats ? `${name}.${repeats}` : name;
}

/** `index` is a place in the draw's inputs. */
export const inputSubject = (index: number): string => `input${index}`;

/** What a blit or copy reads. */
export const SOURCE_SUBJECT = 'source';

/** The state that opens a subject afresh. */
export const showing = (subject: string | null): InspectorState => ({ ...DEFAULT_INSPECTOR, subject });

const parseIndex = (text: string | null) => (text !== null && /^\d{1,6}$/.test(text) ? Number(text) : 0);

export function parseInspector(query: URLSearchParams): InspectorState {
  const [, column, row] = /^(\d{1,9})_(\d{1,9})$/.exec(query.get('texel') ?? '') ?? [];
  const [x = NaN, y = NaN, times = NaN] = (query.get('look') ?? '').split('_').map(parseFloat);
  return {
    subject: query.get('show'),
    mode: PICTURE_MODES.find((mode) => mode === query.get('as')) ?? 'picture',
    texel: column && row ? { x: Number(column), y: Number(row) } : null,
    level: parseIndex(query.get('mip')),
    layer: parseIndex(query.get('layer')),
    stencil: query.has('stencil'),
    zoom: Number.isFinite(x + y + times) && times > 0 ? { x, y, times } : null,
  };
}

/** Query parameters, null where they have their default value. */
export function inspectorEntries(state: InspectorState): [string, string | number | null][] {
  const { subject, mode, texel, level, layer, stencil, zoom } = state;
  return [
    ['show', subject],
    ['as', mode === 'picture' ? null : mode],
    ['mip', level || null],
    ['layer', layer || null],
    ['stencil', stencil ? 1 : null],
    ['texel', texel && `${texel.x}_${texel.y}`],
    ['look', zoom && [zoom.x, zoom.y, zoom.times].map((part) => Number(part.toPrecision(6))).join('_')],
  ];
}
