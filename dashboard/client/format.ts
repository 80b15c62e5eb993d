// Numbers as people read them, with their units. Null is always a dash, never a zero.
import type { Lane, Metric } from './types';

export const UNKNOWN = '–';

// One locale, so that a figure pasted from one teammate's screen matches another's.
const numbers = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat('en-US', options).format;
const whole = numbers({ maximumFractionDigits: 0 });
const threeDigits = numbers({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const upToThreeDigits = numbers({ maximumSignificantDigits: 3 });
const compact = numbers({ notation: 'compact', maximumSignificantDigits: 3 });
const threeDecimals = numbers({ minimumFractionDigits: 3, maximumFractionDigits: 3 });

/** Milliseconds to three digits and no finer than a microsecond, so that a column keeps one unit. */
export function formatMs(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  const size = Math.abs(ms);
  if (size === 0) return '0 ms';
  if (size < 0.0005) return '<0.001 ms';
  if (size >= 999.5) return `${size < 1e6 ? threeDigits(ms / 1000) : whole(ms / 1000)} s`;
  return `${size < 0.1 ? threeDecimals(ms) : threeDigits(ms)} ms`;
}

/** A count, or a mean of counts. */
export function formatCount(count: number | null): string {
  if (count === null) return UNKNOWN;
  return Math.abs(count) >= 100 ? whole(count) : upToThreeDigits(count);
}

/** A count for a narrow cell: 12.3M. */
export function formatShortCount(count: number | null): string {
  return count !== null && Math.abs(count) >= 1e6 ? compact(count) : formatCount(count);
}

export function formatBytes(bytes: number | null): string {
  if (bytes === null) return UNKNOWN;
  if (bytes < 1023.5) return `${formatCount(bytes)} B`;
  let value = bytes / 1024;
  for (const unit of ['KiB', 'MiB', 'GiB']) {
    if (value < 999.5) return `${threeDigits(value)} ${unit}`;
    if (value < 1023.5) return `${whole(value)} ${unit}`;
    value /= 1024;
  }
  return `${threeDigits(value)} TiB`;
}

/** With `exact`, a large count keeps all its digits. */
export function formatMetric(value: number | null, unit: Metric['unit'], exact = false): string {
  if (unit === 'ms') return formatMs(value);
  if (unit === 'bytes') return formatBytes(value);
  return exact ? formatCount(value) : formatShortCount(value);
}

/** A time since the recording's start, as 1:02:03.5. Hours do not wrap. */
export function formatClock(ms: number, decimals = 0): string {
  const perSecond = 10 ** decimals;
  const ticks = Math.round((Math.max(0, ms) / 1000) * perSecond);
  const seconds = Math.floor(ticks / perSecond);
  const pad = (value: number, digits = 2) => String(value).padStart(digits, '0');
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const fraction = decimals ? `.${pad(ticks % perSecond, decimals)}` : '';
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}${fraction}`;
}

export function formatPercent(share: number | null): string {
  if (share === null) return UNKNOWN;
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;
}

export function formatSize({ width, height }: Pick<Lane, 'width' | 'height'>): string {
  return width === null || height === null ? UNKNOWN : `${width}×${height}`;
}

/** Such as "1280×720 RGBA16F 4× MSAA". Empty when nothing is known. */
export function describeLane(lane: Lane): string {
  return [
    lane.width !== null && formatSize(lane),
    lane.format,
    lane.samples > 1 && `${lane.samples}× MSAA`,
    lane.layers > 1 && `${lane.layers} layers`,
    lane.levels > 1 && `${lane.levels} mips`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** The server's messages are clauses as often as sentences. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
}

/** Quotes each word that a POSIX shell would not take as it stands. */
export function formatCommand(words: string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

const dates = new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'medium' });

/** In the viewer's time zone, as 2026-03-14 15:09:26, which is how Swedish writes it. */
export function formatDate(iso: string): string {
  const date = new Date(iso);
  return Number.isNaN(date.getTime()) ? UNKNOWN : dates.format(date);
}

/** A sum that leaves out `unknownParts` of its parts: a lower bound, or unknown if nothing else is in it. */
export function formatPartial(sum: number | null, unknownParts: number, format = formatCount): string {
  if (unknownParts === 0) return format(sum);
  return sum ? `≥ ${format(sum)}` : 'unknown';
}
