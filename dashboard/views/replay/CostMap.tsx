// The cost map as heat over the picture, with its scale, what makes it rough, and its figures for the side panel.
import { useMemo, type ReactNode } from 'react';
import { ACROSS } from '../../client/cost-grid';
import type { Roughness } from '../../client/cost-types';
import { formatPercent, formatSize, plural, sentence, UNKNOWN } from '../../client/format';
import { ViewLink } from '../capture/links';
import { useViewed, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { Section } from '../inspector/fields';
import { Note } from '../inspector/Inspector';
import type { Overlay } from '../inspector/stage-paint';
import { useMeasuring } from './cost-measuring';
import { CostOverlay } from './cost-overlay';
import { CostMapList, SaveButton, useSavedMaps } from './CostMapList';
import { formatNs } from './describe';
import { HEAT_GRADIENT } from './heat';
import { useReplay } from './queries';
import './cost.css';

const ROUGH: Record<Roughness, string> = {
  'timer-steps': 'A tile takes only a few of the timer’s steps, even repeated.',
  'vertex-cost': 'The vertices cost far more than a tile’s pixels.',
  noise: 'Readings disagree, as when something else uses the GPU.',
  'skipped-repeats': 'This GPU skips repeats of an opaque draw, so it was timed with blending on.',
};

const time = (ns: number | null) => (ns === null ? UNKNOWN : formatNs(ns));

function Figures({ overlay: { map, grid } }: { overlay: CostOverlay }): ReactNode {
  const viewer = useViewer();
  const costs = map.ns_per_pixel.map((ns) => ns ?? 0);
  const hottest = costs.indexOf(Math.max(...costs));
  const unknown = map.ns_per_pixel.filter((ns) => ns === null).length;
  const texel = grid.centre(hottest);
  const rows: [name: string, value: ReactNode, title?: string][] = [
    ['Whole draw', time(map.draw_ns), 'Timed with no tiles'],
    [
      'Vertices',
      time(map.vertex_ns),
      'What the draw takes under a scissor of one pixel. It is taken off each tile',
    ],
    [
      'Hottest tile',
      <button
        key="hottest"
        className="link"
        onClick={() => viewer.update({ inspector: { ...viewer.state.inspector, texel } })}
      >
        {time(map.ns_per_pixel[hottest]!)} a pixel
      </button>,
    ],
    [
      'Tiles',
      `${formatSize({ width: map.tile, height: map.tile })}${unknown ? `; ${plural(unknown, 'is', 'are')} unknown` : ''}`,
    ],
    ['Timer', map.timer === 'gpu' ? 'The GPU’s' : 'The page’s clock'],
  ];
  return (
    <table className="figures" aria-label="Cost of the draw">
      <tbody>
        {rows.map(([name, value, title]) => (
          <tr key={name} title={title}>
            <th>{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function useCostMap(
  step: number,
  enabled: boolean,
): { overlay?: Overlay; note?: ReactNode; side?: ReactNode } {
  const { model, update } = useViewer();
  const { ready } = useReplay();
  const [across, id] = [useViewed((state) => state.across), useViewed((state) => state.costMap)];
  const isDraw = model.frame.draws[step]?.kind === 'Draw';
  const { data: saved = [], error, isLoading } = useSavedMaps(step, enabled && isDraw);
  const chosen = saved.find((one) => one.id === id);
  const measuring = useMeasuring(step, across, enabled && isDraw && !chosen && !(id && isLoading));
  const finished = !!chosen || measuring.finished;
  // The first grid's one tile places nothing.
  const tiled = finished || measuring.map?.ns_per_pixel.length !== 1;
  const map = enabled && tiled ? (chosen ?? measuring.map) : null;
  const overlay = useMemo(() => (map ? new CostOverlay(map, finished) : undefined), [map, finished]);
  if (!enabled) return {};
  if (!isDraw) return { note: <Note>Only a draw has a cost map.</Note> };

  const failure = !chosen && measuring.failure;
  const progress = !finished && (
    <progress value={measuring.done} aria-label="Measuring" title={formatPercent(measuring.done)} />
  );
  const note = failure ? (
    <Note trouble>No cost map. {sentence(failure)}</Note>
  ) : !overlay ? (
    ready && <Note>Timing the draw… {progress}</Note>
  ) : (
    <>
      <Note>
        <span className="cost-note">
          <span>
            <b>Cost map</b> 0<span className="change-ramp" style={{ background: HEAT_GRADIENT }} />
            {formatNs(overlay.most)} {overlay.exceeded && 'or more '}a pixel {progress}
          </span>
          <span className="clip muted" title={overlay.map.gpu}>
            Timed on {overlay.map.gpu}
          </span>
          {!chosen && finished && <SaveButton map={overlay.map} saved={saved} />}
        </span>
      </Note>
      {overlay.map.rough.length > 0 && (
        <Note trouble>
          <b>Rough.</b> {overlay.map.rough.map((cause) => ROUGH[cause]).join(' ')}
        </Note>
      )}
    </>
  );
  // The side panel, which lists them all, may be closed.
  const newest = saved.at(-1);
  const offer = newest && (!ready || failure) && !overlay && (
    <Note>
      <ViewLink to={{ costMap: newest.id }}>Show the map that was saved from {newest.gpu}</ViewLink>
    </Note>
  );
  const side = (
    <Section
      title="Cost map"
      tools={
        <Choice
          label="Tiles across"
          value={chosen ? null : across}
          options={ACROSS.map((value) => ({
            value,
            text: String(value),
            title: `Measure up to ${value} tiles across`,
          }))}
          onChange={(to) => update({ across: to!, costMap: null })}
        />
      }
    >
      <CostMapList measuring={measuring} saved={saved} chosen={chosen} />
      {error && <p className="error">The saved maps could not be listed. {sentence(error.message)}</p>}
      {overlay && <Figures overlay={overlay} />}
      {!chosen && ready && (
        <button className="button" disabled={!finished && !failure} onClick={measuring.again}>
          Measure again
        </button>
      )}
      {saved.length === 0 && (
        <p className="muted">
          To measure a phone, open this page’s link on it and save its map. It then shows here.
        </p>
      )}
    </Section>
  );
  return {
    overlay,
    note: (
      <>
        {note}
        {offer}
      </>
    ),
    side,
  };
}
