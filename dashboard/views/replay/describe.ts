// Replay's figures in words.
import { formatCount, formatPercent, formatSize, plural } from '../../client/format';
import type { Match } from '../../replay/match';

export const formatDifference = (largest: number): string => String(Number(largest.toPrecision(3)));

/** Such as "12 texels (<1%) differ, by up to 0.00392, within 4×3 at 10, 20". Some must differ. */
export function describeDifference(match: Match, acrossDrivers = true): string {
  const { differing, beyond_rounding: beyond, compared, largest, area, reduced } = match;
  const share = formatPercent(differing / compared);
  const count = reduced
    ? `${formatCount(differing)} of the ${plural(compared, 'texel')} kept`
    : plural(differing, 'texel');
  const amount = largest ? `by up to ${formatDifference(largest)}` : 'only in the sign of zero';
  const place = `${differing > 1 ? `within ${formatSize(area!)} ` : ''}at ${area!.x}, ${area!.y}`;
  const rounding =
    !acrossDrivers || beyond === differing
      ? ''
      : `; ${beyond ? formatCount(beyond) : 'none'} by more than rounding`;
  return `${count} (${share}) ${differing === 1 ? 'differs' : 'differ'}, ${amount}, ${place}${rounding}`;
}

export function formatNs(ns: number): string {
  const [unit, size] = ns >= 999_500 ? ['ms', 1e6] : ns >= 999.5 ? ['µs', 1e3] : ['ns', 1];
  return `${formatCount(ns / size)} ${unit}`;
}
