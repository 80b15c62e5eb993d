// The design tokens of views/styles/tokens.css, read for use on a canvas.

const TOKENS = [
  'surface',
  'stripe',
  'grid',
  'border',
  'text',
  'muted',
  'accent',
  'good',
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

/**
 * A program's colour follows from its name alone, so that every viewer sees the same. The name's last
 * number is added to the hash of the rest, so that any eight programs numbered in a row differ.
 */
export function programSlot(program: string): number {
  let [hash, number, inNumber] = [0x811c9dc5, 0, false];
  for (const letter of program) {
    const digit = letter >= '0' && letter <= '9';
    if (digit) number = ((inNumber ? number * 10 : 0) + Number(letter)) % PROGRAM_COLOURS;
    else hash = Math.imul(hash ^ letter.codePointAt(0)!, 0x01000193);
    inNumber = digit;
  }
  // FNV-1a mixes its high bits best.
  return (Math.floor(((hash >>> 0) / 2 ** 32) * PROGRAM_COLOURS) + number) % PROGRAM_COLOURS;
}
