// The details' part of the URL: a tab with its setting, which outlasts a step, and a place in the draw, which does not.
import type { CaptureState } from '../../client/capture-address';

export const DETAIL_TABS = [
  'call',
  'state',
  'uniforms',
  'inputs',
  'shaders',
  'geometry',
  'vertices',
] as const;
export type DetailTab = (typeof DETAIL_TABS)[number];

const SPOT_NAMES = [
  'range',
  'instance',
  'element',
  'attribute',
  'position',
  'colour',
  'line',
  'yaw',
  'pitch',
  'zoom',
  'x',
  'y',
] as const;

/** Indices, but for the mesh's orbit. */
export type Spot = Partial<Record<(typeof SPOT_NAMES)[number], number>>;

export function parseDetail(detail: string | null): { tab: DetailTab; setting: string } {
  const [, name, setting = ''] = /^(\w*)(?:\.([^]*))?/.exec(detail ?? '')!;
  return { tab: DETAIL_TABS.find((tab) => tab === name) ?? 'call', setting };
}

export function parseSpot(at: string | null): Spot {
  const spot: Spot = {};
  for (const [, word, number] of (at ?? '').matchAll(/([a-z]+)(-?\d{1,12}(?:\.\d+)?)/g)) {
    const name = SPOT_NAMES.find((known) => known === word);
    if (name) spot[name] = Number(number);
  }
  return spot;
}

export function formatSpot(spot: Spot): string | null {
  const parts = SPOT_NAMES.flatMap((name) =>
    spot[name] === undefined ? [] : name + Number(spot[name].toFixed(4)),
  );
  return parts.join('_') || null;
}

/** The change of view that opens a tab. */
export const toTab = (tab: DetailTab, setting = '', spot: Spot = {}): Partial<CaptureState> => ({
  detail: setting ? `${tab}.${setting}` : tab === 'call' ? null : tab,
  at: formatSpot(spot),
});
