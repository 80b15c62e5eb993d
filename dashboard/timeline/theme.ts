// The design tokens of views/styles/tokens.css, read for use on a canvas.
import type { Frame } from '../client/types';

const TOKENS = [
  'surface',
  'stripe',
  'grid',
  'border',
  'text',
  'muted',
  'accent',
  'trouble',
  'error',
  'link',
  'render',
  'transfer',
  'compute',
  'group',
  'span',
  'on-program',
  'frame',
  'gpu',
  'cpu',
  'font',
] as const;

export const PROGRAM_COLOURS = 8;

export type Theme = Record<(typeof TOKENS)[number], string> & { programs: string[] };

export function readTheme(): Theme {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    ...(Object.fromEntries(TOKENS.map((name) => [name, token(name)])) as Omit<Theme, 'programs'>),
    programs: Array.from({ length: PROGRAM_COLOURS }, (_, slot) => token(`program-${slot}`)),
  };
}

const slots = new Map<string, number>();

/** Programs take colours in the order they are first seen, so neighbours differ and none ever changes. */
export function programSlot(program: string): number {
  if (!slots.has(program)) slots.set(program, slots.size % PROGRAM_COLOURS);
  return slots.get(program)!;
}

/** Meets a frame's programs in its order, so that colours do not depend on which part was painted first. */
export function colourPrograms({ passes, names }: Frame): void {
  const met = new Set([0]);
  for (const { draws } of passes) {
    for (const program of draws?.program ?? []) {
      if (!met.has(program)) programSlot(names[program] ?? '');
      met.add(program);
    }
  }
}
