// How a target's values are shown: the settings, their first guess, and the user's changes, remembered for each target.
import type { Aspect, PictureLayout } from './capture-types';
import { componentKind, isSigned } from './components';
import { recall, remember } from './preferences';
import { Signal } from './signal';

export const CHANNEL_SETS = ['rgb', 'r', 'g', 'b', 'a', 'rgba'] as const;
export type ChannelSet = (typeof CHANNEL_SETS)[number];

/** What the values are: encoded colour, linear light, or numbers that are no colour. */
export const SPACES = ['srgb', 'linear', 'data'] as const;
export type Space = (typeof SPACES)[number];

export const TONE_MAPS = ['none', 'reinhard', 'aces'] as const;
export type ToneMap = (typeof TONE_MAPS)[number];

/** In stops, either way. */
export const MOST_EXPOSURE = 12;

export interface Display {
  /** Only `rgba` lets alpha hide the colour. */
  channels: ChannelSet;
  space: Space;
  tone: ToneMap;
  /** In stops. */
  exposure: number;
  /** The range follows the picture's values, and `low` and `high` are set aside. */
  fit: boolean;
  low: number;
  high: number;
  flip: boolean;
  /** NaN and infinity stand out. */
  marks: boolean;
  /** Depth: the view is of what was drawn, not of the whole target. */
  framed: boolean;
  /** Depth: larger values are nearer. Null works it out. */
  reversed: boolean | null;
}

/** What is known of a picture besides its texels. */
export interface Profile {
  app: string;
  /** The target's name. */
  name: string;
  aspect: Aspect;
  format: string;
  samples: number;
  screen: boolean;
  /** What shaders call it. */
  uses: string[];
  /** Depth: what it was last cleared to, and whether its test passes larger values. */
  clear: number | null;
  reversed: boolean | null;
}

const DATA_WORDS = new Set(
  `normal normals nrm bump tangent velocity motion flow rough roughness metal metallic metalness orm occlusion
   ao ssao depth shadow height displacement mask noise id ids position positions distance sdf lut`.split(
    /\s+/,
  ),
);

function namesData(name: string): boolean {
  const words = name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  return words.some((word) => DATA_WORDS.has(word.toLowerCase()));
}

export function guessSpace(profile: Profile, { component, channels }: PictureLayout): Space {
  const kind = componentKind(component);
  if (profile.aspect !== 'Color' || kind === 'integer' || component.startsWith('Snorm')) return 'data';
  if (/srgb/i.test(profile.format)) return kind === 'float' ? 'linear' : 'srgb';
  if (!profile.screen && (channels < 3 || [profile.name, ...profile.uses].some(namesData))) return 'data';
  return kind === 'float' ? 'linear' : 'srgb';
}

export function guessDisplay(profile: Profile, layout: PictureLayout): Display {
  const space = guessSpace(profile, layout);
  const norm = componentKind(layout.component) === 'norm';
  return {
    channels: 'rgb',
    space,
    tone: 'none',
    exposure: 0,
    fit: profile.aspect !== 'Color' || (space === 'data' && !norm),
    low: norm && isSigned(layout.component) ? -1 : 0,
    high: 1,
    flip: false,
    marks: true,
    framed: true,
    reversed: null,
  };
}

const among = (choices: readonly unknown[]) => (value: unknown) => choices.includes(value);
const isBoolean = among([true, false]);
const VALID: Record<keyof Display, (value: unknown) => boolean> = {
  channels: among(CHANNEL_SETS),
  space: among(SPACES),
  tone: among(TONE_MAPS),
  exposure: (value) => typeof value === 'number' && Math.abs(value) <= MOST_EXPOSURE,
  fit: isBoolean,
  low: Number.isFinite,
  high: Number.isFinite,
  flip: isBoolean,
  marks: isBoolean,
  framed: isBoolean,
  reversed: isBoolean,
};

/** Keeps only the settings that make sense, since another release may have written them. */
export function parseChoices(text: string | null): Partial<Display> {
  try {
    const stored = JSON.parse(text ?? '{}') as Record<string, unknown>;
    const names = Object.entries(VALID).flatMap(([name, valid]) => (valid(stored[name]) ? [name] : []));
    return Object.fromEntries(names.map((name) => [name, stored[name]]));
  } catch {
    return {};
  }
}

const choices = new Map<string, Partial<Display>>();
const keyOf = ({ app, name, aspect }: Profile) => `picture:${JSON.stringify([app, name, aspect])}` as const;

export const choicesChanged = new Signal();

/** The settings that the user changed for this target. The same object until they change again. */
export function choicesFor(profile: Profile): Partial<Display> {
  const key = keyOf(profile);
  if (!choices.has(key)) choices.set(key, parseChoices(recall(key)));
  return choices.get(key)!;
}

/** Null forgets them all. */
export function choose(profile: Profile, change: Partial<Display> | null): void {
  const chosen = change ? { ...choicesFor(profile), ...change } : {};
  choices.set(keyOf(profile), chosen);
  remember(keyOf(profile), JSON.stringify(chosen));
  choicesChanged.emit();
}

export function channelSets(channels: number): ChannelSet[] {
  if (channels === 1) return [];
  return channels === 4 ? [...CHANNEL_SETS] : CHANNEL_SETS.slice(0, channels + 1);
}

export function displayFor(profile: Profile, layout: PictureLayout, chosen = choicesFor(profile)): Display {
  const display = { ...guessDisplay(profile, layout), ...chosen };
  if (!channelSets(layout.channels).includes(display.channels)) display.channels = 'rgb';
  return display;
}

/** The channels that the range applies to. */
export function shownChannels(set: ChannelSet, channels: number): number[] {
  return set.length === 1 ? ['rgba'.indexOf(set)] : [0, 1, 2].slice(0, channels);
}

export function channelNames(aspect: Aspect, channels: number): string[] {
  return aspect === 'Color' ? [...'RGBA'].slice(0, channels) : [aspect];
}
