// The kinds of value that a URL's query holds, read and written.

export interface Interval {
  from: number;
  to: number;
}

export const AXES = ['gpu', 'cpu', 'order'] as const;
export type Axis = (typeof AXES)[number];

export function oneOf<T>(choices: readonly T[], text: string | null, fallback: T): T {
  return choices.find((choice) => String(choice) === text) ?? fallback;
}

export function parseIndex(text: string | null): number | null {
  return text !== null && /^\d{1,15}$/.test(text) ? Number(text) : null;
}

export function parseInterval(text: string | null): Interval | null {
  const [from = NaN, to = NaN] = (text ?? '').split('_').map(parseFloat);
  return Number.isFinite(to - from) && from < to ? { from, to } : null;
}

/** Keeps the digits that place each end within a ten-thousandth of the interval. */
export function formatInterval(interval: Interval | null): string | null {
  if (!interval) return null;
  const decimals = Math.min(20, Math.max(0, 4 - Math.floor(Math.log10(interval.to - interval.from))));
  return [interval.from, interval.to].map((end) => Number(end.toFixed(decimals))).join('_');
}

export function withQuery(path: string, entries: [string, string | number | null][]): string {
  const query = new URLSearchParams();
  for (const [name, value] of entries) if (value !== null) query.append(name, String(value));
  const text = query.toString();
  return text ? `${path}?${text}` : path;
}
