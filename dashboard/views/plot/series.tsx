// The plot's three series by name, and a table with a row of figures for each.
import type { ReactNode } from 'react';
import { SERIES } from '../../timeline/plot-reading';

export type SeriesName = (typeof SERIES)[number];

const TITLES: Record<SeriesName, string> = { frame_ms: 'Frame', gpu_ms: 'GPU', cpu_ms: 'CPU' };

export function SeriesLabel({ name }: { name: SeriesName }): ReactNode {
  return (
    <>
      <i className={`mark ${name}`} /> {TITLES[name]}
    </>
  );
}

export function SeriesFigures({
  columns,
}: {
  columns: Record<string, (name: SeriesName) => string>;
}): ReactNode {
  return (
    <table className="figures">
      <thead>
        <tr>
          <td />
          {Object.keys(columns).map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {SERIES.map((name) => (
          <tr key={name}>
            <th scope="row">
              <SeriesLabel name={name} />
            </th>
            {Object.entries(columns).map(([title, figure]) => (
              <td key={title}>{figure(name)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
