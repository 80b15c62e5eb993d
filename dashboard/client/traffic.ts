// Words and sums for what a tile GPU loads and stores.
import { formatBytes, formatPartial } from './format';
import type { Attachment, Pass, TrafficMark } from './types';

export type Move = 'load' | 'store';

const WORDS = { clear: 'clear', discard: 'invalidate', none: 'no store' };

export const MARK_NAMES: Record<TrafficMark['kind'], string> = {
  'unread-store': 'Unread store',
  'overwritten-load': 'Overwritten load',
  'load-under-quad': 'Load under a quad',
};

const estimate = (bytes: number | null) => (bytes ? '~' : '') + formatBytes(bytes);

/** How the pass begins or ends for it, such as "store ~3.52 MiB" or "clear". */
export function describeMove(attachment: Attachment, move: Move): string {
  const [op, bytes] = [attachment[move], attachment[`${move}_bytes`]];
  if (op === null) return 'unknown';
  if (op !== 'load' && op !== 'store') return WORDS[op];
  return bytes === null ? `${op}, size unknown` : `${op} ${estimate(bytes)}`;
}

export function attachmentName({ target, level, layer }: Attachment): string {
  return [target, level && `mip ${level}`, layer && `layer ${layer}`].filter(Boolean).join(', ');
}

export const attachmentsOf = (passes: Pass[]): Attachment[] =>
  passes.flatMap((pass) => pass.attachments ?? []);

function sum(sizes: (number | null)[]): string {
  const known = sizes.reduce<number>((total, bytes) => total + (bytes ?? 0), 0);
  return formatPartial(known, sizes.filter((bytes) => bytes === null).length, estimate);
}

export const totalMoved = (attachments: Attachment[], move: Move): string =>
  sum(attachments.map((attachment) => attachment[`${move}_bytes`]));

/** What acting on the certain marks would save; null if there are none. */
export function totalWasted(attachments: Attachment[]): string | null {
  const sizes = attachments.flatMap(({ marks, load_bytes, store_bytes }) =>
    marks.flatMap(({ kind }) =>
      kind === 'load-under-quad' ? [] : [kind === 'unread-store' ? store_bytes : load_bytes],
    ),
  );
  return sizes.length > 0 ? sum(sizes) : null;
}
