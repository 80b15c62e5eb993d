// The frame's figures, and under them the two scopes with their keys and tooltip.
import { useEffect, useMemo, type ReactNode } from 'react';
import {
  differences,
  formatBounds,
  formatChange,
  formatChangeMs,
  formatTimes,
  isPass,
  remarks,
  sideName,
  qualifiedVerdict,
  toneOf,
  type Selection,
} from '../../client/compare-describe';
import type { Comparison, PassChange } from '../../client/compare-types';
import { formatMs, sentence } from '../../client/format';
import type { Interval } from '../../client/parameters';
import { alignScopes } from '../../timeline/compare-layout';
import { AlignedScopes } from '../../timeline/compare-scopes';
import { Facts, Tooltip } from '../controls/Tooltip';
import { useZoomInAddress, zoomActions, ZoomButtons } from '../controls/Zoom';
import { useActions } from '../shell/actions';
import { ChartCanvas, useChart, Verdict } from './parts';
import { selectSubject, updateComparison } from './place';

const SHORT_NAMES: Record<string, string> = { frame_p95_ms: 'Frame p95', frame_p99_ms: 'Frame p99' };

function PassCard({ pass }: { pass: PassChange }): ReactNode {
  const notes = [...differences(pass), ...remarks(pass).map(({ text }) => text)];
  return (
    <>
      <section>
        <h3>{pass.name}</h3>
        <Facts
          rows={[
            ['Verdict', <Verdict tone={toneOf(pass)}>{qualifiedVerdict(pass)}</Verdict>],
            ['Base', pass.base_shape && formatMs(pass.base_ms)],
            ['Head', pass.head_shape && formatMs(pass.head_ms)],
            [
              'Change',
              pass.change !== null && `${formatChange(pass.change)}, ${formatChangeMs(pass.change_ms)}`,
            ],
            ['Interval', pass.interval && formatBounds(pass.interval)],
          ]}
        />
      </section>
      {notes.length > 0 && (
        <section>
          {notes.map((note, index) => (
            <p key={index}>{sentence(note)}</p>
          ))}
        </section>
      )}
    </>
  );
}

interface ScopesPanelProps {
  comparison: Comparison;
  selection: Selection;
  zoom: Interval | null;
}

export function ScopesPanel({ comparison, selection, zoom }: ScopesPanelProps): ReactNode {
  const { case: chosen, subject } = selection;
  const { canvas, chart, hover } = useChart(AlignedScopes, ({ pass }) => selectSubject(pass));
  const scopes = useMemo(() => alignScopes(selection.passes), [selection.passes]);
  const selected = subject && isPass(subject) ? subject : null;
  const [base, head] = [sideName(comparison.base), sideName(comparison.head)];
  useEffect(
    () => chart?.show({ scopes, names: { base, head }, selected }),
    [chart, scopes, base, head, selected],
  );
  useZoomInAddress(chart?.viewport, 'zoom', zoom, updateComparison);

  const fit = () => chart?.viewport.show(null);
  const block = [...scopes.head, ...scopes.base].find(({ pass }) => pass === selected);
  const step = (by: 1 | -1) => {
    const at = chosen.passes.findIndex(({ key }) => key === selected?.key);
    const next = at < 0 ? chosen.passes[0] : chosen.passes[at + by];
    if (next) selectSubject(next, 'step');
  };
  useActions([
    ...zoomActions('Scopes', chart?.viewport, fit),
    {
      group: 'Scopes',
      label: 'Zoom to the pass',
      keys: ['Z'],
      disabled: !block,
      run: () => chart?.zoomTo(block!),
    },
    { group: 'Scopes', label: 'Select the pass before', keys: ['←'], repeats: true, run: () => step(-1) },
    { group: 'Scopes', label: 'Select the pass after', keys: ['→'], repeats: true, run: () => step(1) },
    ...chosen.frame.map((figure) => ({
      group: 'Compare',
      label: `Select the frame's figure: ${figure.name}`,
      run: () => selectSubject(figure),
    })),
  ]);

  return (
    <section className="panel aligned" aria-label="Scopes">
      <header>
        <div className="frame-figures" role="group" aria-label="The frame">
          {chosen.frame.map((figure) => (
            <button
              key={figure.id}
              aria-pressed={figure === subject}
              title={figure.reason}
              onClick={() => selectSubject(figure)}
            >
              <span className="muted">{SHORT_NAMES[figure.id] ?? figure.name}</span>{' '}
              <Verdict tone={toneOf(figure)}>{formatChange(figure.change)}</Verdict>{' '}
              <span className="numeric">{formatTimes(figure)}</span>
            </button>
          ))}
        </div>
        <div className="cluster">
          <ZoomButtons name="scopes" viewport={chart?.viewport} fit={fit} />
        </div>
      </header>
      <ChartCanvas
        graph="Scopes"
        label="The base's passes above the head's, on one time axis. The Passes table has the same figures."
        canvas={canvas}
        viewport={chart?.viewport}
      />
      {hover && (
        <Tooltip at={hover.at}>
          <PassCard pass={hover.hit.pass} />
        </Tooltip>
      )}
    </section>
  );
}
