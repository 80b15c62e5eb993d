// Words for the device's readings.
import { formatCount } from './format';
import type { SensorSeries } from './types';

const THERMAL_STATES = ['none', 'light', 'moderate', 'severe', 'critical', 'emergency', 'shutdown'];

/** One reading, or the range of several, with its unit. */
export function formatReading(
  { kind, unit }: Pick<SensorSeries, 'kind' | 'unit'>,
  min: number,
  max: number,
): string {
  const word = (value: number) => {
    if (kind === 'charging') return value ? 'yes' : 'no';
    return (kind === 'thermal_state' && THERMAL_STATES[value]) || formatCount(value);
  };
  const range = word(min) === word(max) ? word(max) : `${word(min)} to ${word(max)}`;
  return unit === '%' || !unit ? range + unit : `${range} ${unit}`;
}
