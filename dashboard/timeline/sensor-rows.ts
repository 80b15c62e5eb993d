// Arranges the device's readings in rows beneath the time plot: one for each kind, with a scale of its own.
import { formatReading } from '../client/sensors';
import type { Plot, SensorSeries } from '../client/types';

export const SENSOR_ROW_PX = 20;

/** They fit the plot's margin. Charging has no row, and is in the tooltip. */
const TITLES: Partial<Record<SensorSeries['kind'], string>> = {
  thermal_state: 'Thermal',
  temperature: 'Temp.',
  cpu_clock: 'CPU clk',
  gpu_clock: 'GPU clk',
  cpu_limit: 'CPU max',
  gpu_limit: 'GPU max',
  battery: 'Battery',
  power: 'Power',
};
/** The least difference between a row's bottom and its top, so that a small change looks small. */
const LEAST_SPAN: Partial<Record<SensorSeries['kind'], number>> = { temperature: 10, battery: 10 };

export interface SensorRow {
  title: string;
  /** Several where the device has several, such as clusters of cores. */
  series: SensorSeries[];
  /** The values at its bottom and its top. */
  scale: [number, number];
  /** The range of the readings on view, with the unit. */
  range: string;
}

export function sensorKinds(plot: Plot | null): SensorSeries['kind'][] {
  return [...new Set(plot?.sensors.map(({ kind }) => kind))].filter((kind) => TITLES[kind]);
}

/** `kinds` are the whole stream's, so that the rows hold still under a zoom. */
export function sensorRows(kinds: SensorSeries['kind'][], plot: Plot, buckets: number[]): SensorRow[] {
  return kinds.map((kind) => {
    const series = plot.sensors.filter((each) => each.kind === kind);
    let [least, most] = [Infinity, -Infinity];
    for (const { min, max } of series) {
      for (const bucket of buckets) {
        least = Math.min(least, min[bucket] ?? least);
        most = Math.max(most, max[bucket] ?? most);
      }
    }
    const title = TITLES[kind]!;
    if (least > most) return { title, series, scale: [0, 1], range: 'unknown' };
    const span = LEAST_SPAN[kind];
    const margin = Math.max(0, (span ?? 0) - (most - least)) / 2;
    const top = kind === 'thermal_state' ? 3 : series[0]!.unit === '%' ? 100 : 0;
    return {
      title,
      series,
      scale: span ? [least - margin, most + margin] : [Math.min(0, least), Math.max(most, top) || 1],
      range: formatReading(series[0]!, least, most),
    };
  });
}
