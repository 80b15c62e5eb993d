// The keys and palette entries that every inspector has.
import type { Aspect } from '../../client/capture-types';
import type { Texel } from '../../client/picture-address';
import type { ChannelSet, Display } from '../../client/picture-display';
import { MODIFIER, type Action } from '../shell/actions';
import { exposed, SPACE_OPTIONS, TONE_OPTIONS } from './DisplaySettings';
import type { Planes } from './fields';
import type { Stage } from './stage';

/** `keys` work anywhere on a capture's page. `near` ones only while the picture is pointed at or focused. */
export type PictureAction = Omit<Action, 'group' | 'near'> & { near?: string[] };

/** Beside the scope, which has its own uses for most letters, all keys need the picture pointed at or focused. */
export function placeActions(actions: PictureAction[], besideScope: boolean): Action[] {
  return actions.map(({ keys, near = [], ...rest }) => ({
    ...rest,
    group: 'Picture',
    keys: besideScope ? undefined : keys,
    near: { graph: 'Picture', keys: [...(keys ?? []), ...near] },
  }));
}

export const ZOOM_STEP = Math.SQRT2;
const PAN_STEP = 0.15;

export function viewActions(stage: Stage | null): PictureAction[] {
  const pan = (way: string, key: string, right: number, down: number) => ({
    label: `Pan ${way}`,
    near: [key],
    run: () => stage?.panBy(right * PAN_STEP, down * PAN_STEP),
  });
  return [
    { label: 'Zoom in', keys: ['Shift+W'], near: ['W', '+', '='], run: () => stage?.zoomBy(ZOOM_STEP) },
    { label: 'Zoom out', keys: ['Shift+S'], near: ['S', '-'], run: () => stage?.zoomBy(1 / ZOOM_STEP) },
    { label: 'Fit the picture', keys: ['Shift+F'], near: ['F'], run: () => stage?.fit() },
    { label: 'Zoom to 100%', keys: ['Shift+Z'], run: () => stage?.actualSize() },
    pan('left', 'A', -1, 0),
    pan('right', 'D', 1, 0),
    pan('up', 'PageUp', 0, -1),
    pan('down', 'PageDown', 0, 1),
  ].map((action) => ({ ...action, repeats: true }));
}

export function displayActions(
  display: Display,
  aspect: Aspect,
  sets: ChannelSet[],
  reversed: boolean,
  set: (change: Partial<Display> | null) => void,
): PictureAction[] {
  const solo = (name: string, channels: ChannelSet, keys?: string[]) => ({
    label: `Show ${name}`,
    keys,
    disabled: !sets.includes(channels),
    run: () => set({ channels: display.channels === channels ? 'rgb' : channels }),
  });
  const toggle = (label: string, name: 'fit' | 'flip' | 'marks' | 'framed', keys?: string[]) => ({
    label,
    keys,
    run: () => set({ [name]: !display[name] }),
  });
  const expose = (label: string, key: string, stops: number) => ({
    label,
    keys: [key],
    repeats: true,
    run: () => set(exposed(display.exposure + stops)),
  });
  const ofColour = [
    expose('Raise the exposure', ']', 0.5),
    expose('Lower the exposure', '[', -0.5),
    ...SPACE_OPTIONS.map(({ value, text }) => ({
      label: `Colour space: ${text}`,
      run: () => set({ space: value }),
    })),
    ...TONE_OPTIONS.map(({ value, text }) => ({
      label: `Tone map: ${text}`,
      run: () => set({ tone: value }),
    })),
  ];
  const ofDepth = [
    toggle('Frame depth on what was drawn, or not', 'framed'),
    { label: 'Read depth as reversed, or not', run: () => set({ reversed: !reversed }) },
  ];
  return [
    solo('red alone', 'r', ['R']),
    solo('green alone', 'g', ['G']),
    solo('blue alone', 'b', ['B']),
    solo('alpha alone', 'a', ['Shift+A']),
    solo('alpha as opacity', 'rgba'),
    ...ofColour.map((action) => ({ ...action, disabled: aspect !== 'Color' })),
    ...ofDepth.map((action) => ({ ...action, disabled: aspect !== 'Depth' })),
    toggle('Fit the range to the values, or not', 'fit', ['U']),
    toggle('Flip', 'flip', ['Shift+V']),
    toggle('Mark NaN and infinity, or not', 'marks'),
    { label: 'Reset this target’s settings', run: () => set(null) },
  ];
}

/** `step` moves the chosen texel on the screen, or chooses the one in the middle if there is none. */
export function texelActions(
  chosen: Texel | null,
  step: (right: number, down: number) => void,
  release: () => void,
): PictureAction[] {
  const nudge = (way: string, key: string, right: number, down: number) => ({
    label: `Move the texel ${way}`,
    near: [`${MODIFIER}+${key}`],
    disabled: !chosen,
    repeats: true,
    run: () => step(right, down),
  });
  return [
    { label: 'Choose a texel, or let it go', keys: ['P'], run: () => (chosen ? release() : step(0, 0)) },
    nudge('left', '←', -1, 0),
    nudge('right', '→', 1, 0),
    nudge('up', '↑', 0, -1),
    nudge('down', '↓', 0, 1),
  ];
}

export function planeActions(
  planes: Planes | null,
  go: (change: { level?: number; layer?: number }) => void,
): PictureAction[] {
  const { level = 0, levels = 1, layer = 0, layers = 1 } = planes ?? {};
  const round = (at: number, count: number) => (at + count) % count;
  return [1, -1].flatMap((by) => {
    const [word, shift] = by > 0 ? ['Next', ''] : ['Previous', 'Shift+'];
    return [
      {
        label: `${word} mip`,
        keys: [`${shift}M`],
        disabled: levels < 2,
        run: () => go({ level: round(level + by, levels) }),
      },
      {
        label: `${word} face or layer`,
        keys: [`${shift}N`],
        disabled: layers < 2,
        run: () => go({ layer: round(layer + by, layers) }),
      },
    ];
  });
}
