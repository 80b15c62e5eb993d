// What differs in the chosen pair, in tabs; or, for a pass, its outputs.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { lazy, Suspense, useEffect, useState, type KeyboardEvent, type ReactNode } from 'react';
import { DIFF_TABS, type DiffTab } from '../../client/diff-address';
import { getDrawDiff, SIDES } from '../../client/diff-model';
import type { DiffDraw } from '../../client/diff-types';
import { formatCount, UNKNOWN } from '../../client/format';
import { Choice } from '../controls/Choice';
import { Progress } from '../controls/Message';
import { FIXED } from '../draw/bytes';
import { Pending } from '../draw/parts';
import { useActions } from '../shell/actions';
import { EntryTable } from './EntryTable';
import { Mark } from './marks';
import type { DiffViewProps } from './view';
import '../draw/draw.css';

const ShaderDiff = lazy(() => import('./ShaderDiff'));

/** While a key is held, the server is not asked about each draw that is passed. */
const REST_MS = 70;

/** The keys are those of the capture viewer's tabs. */
const TABS: Record<DiffTab, [title: string, key: string]> = {
  state: ['State', '5'],
  uniforms: ['Uniforms', '6'],
  inputs: ['Inputs', '7'],
  geometry: ['Geometry', '9'],
  shaders: ['Shaders', '8'],
};
/** Which tab opens by itself: what is likeliest to be the cause, and last what may only be inherited. */
const LIKELIEST: DiffTab[] = ['shaders', 'state', 'geometry', 'uniforms', 'inputs'];

function PassOutputs({ model, row: { pass } }: DiffViewProps): ReactNode {
  const outcomes = { same: 'The same', differs: 'Differ', unknown: 'Not compared' };
  return (
    <section className="diff-details draw-details panel" aria-label="The pass’s outputs">
      <div className="draw-scroll">
        <table className="diff-table">
          <thead>
            <tr>
              <th>Output</th>
              <th>Base</th>
              <th>Head</th>
              <th>Pictures after the pass</th>
            </tr>
          </thead>
          <tbody>
            {pass.outputs.map(({ name, aspect, base_format, head_format, picture }, index) => (
              <tr
                key={index}
                data-changed={picture === 'differs' || base_format !== head_format || undefined}
              >
                <th>
                  {name}{' '}
                  {aspect !== 'Color' && !name.includes(aspect) && <small>{aspect.toLowerCase()}</small>}
                </th>
                <td>{base_format ?? UNKNOWN}</td>
                <td>{head_format ?? UNKNOWN}</td>
                <td>{outcomes[picture]}</td>
              </tr>
            ))}
            <tr>
              <th>Steps</th>
              {SIDES.map((side) => (
                <td key={side}>
                  {formatCount(model[side].frame.passes[pass[side] ?? -1]?.draw_count ?? null)}
                </td>
              ))}
              <td />
            </tr>
          </tbody>
        </table>
        <p className="note muted">
          Choose a draw to compare its state, uniforms, inputs, geometry and shaders.
        </p>
      </div>
    </section>
  );
}

function DrawTabs(props: DiffViewProps & { draw: DiffDraw }): ReactNode {
  const { model, state, update } = props;
  const [wanted, setWanted] = useState(props.draw);
  useEffect(() => {
    const timer = setTimeout(() => setWanted(props.draw), REST_MS);
    return () => clearTimeout(timer);
  }, [props.draw]);
  const { data, error, isPlaceholderData } = useQuery({
    ...FIXED,
    queryKey: ['draw diff', model.base.id, model.head.id, wanted.base, wanted.head],
    queryFn: async ({ signal }) => ({ draw: wanted, facets: await getDrawDiff(model, wanted, signal) }),
    placeholderData: keepPreviousData,
    gcTime: 20_000,
  });
  const { differs, unknown } = props.draw;
  const tab = state.tab ?? LIKELIEST.find((name) => differs.includes(name)) ?? 'state';
  useActions(
    DIFF_TABS.map((name) => ({
      group: 'Draw',
      label: `Compare the draws’ ${name}`,
      keys: [TABS[name][1]],
      run: () => update({ tab: name }),
    })),
  );
  const switchByKey = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const next = DIFF_TABS.at((DIFF_TABS.indexOf(tab) + by) % DIFF_TABS.length)!;
    update({ tab: next });
    document.getElementById(`diff-tab-${next}`)?.focus();
  };

  return (
    <section className="diff-details draw-details panel" aria-label="Differences">
      <div className="tabs">
        <div role="tablist" aria-label="Differences" onKeyDown={switchByKey}>
          {DIFF_TABS.map((name) => (
            <button
              key={name}
              id={`diff-tab-${name}`}
              role="tab"
              title={`${TABS[name][0]} (${TABS[name][1]})`}
              aria-selected={name === tab}
              aria-controls="diff-tab"
              tabIndex={name === tab ? 0 : -1}
              onClick={() => update({ tab: name })}
            >
              {TABS[name][0]}
              {differs.includes(name) && <Mark name="changed" />}
              {unknown.includes(name) && <Mark name="unknown" />}
            </button>
          ))}
        </div>
        <Choice
          label="Which values"
          value={state.everything}
          options={[
            { value: false, text: 'Differences' },
            { value: true, text: 'Everything' },
          ]}
          onChange={(everything) => update({ everything })}
        />
      </div>
      <div
        id="diff-tab"
        className="draw-tab"
        role="tabpanel"
        aria-labelledby={`diff-tab-${tab}`}
        aria-busy={isPlaceholderData || wanted !== props.draw}
      >
        {!data || error ? (
          <Pending error={error} what="the differences" />
        ) : tab === 'shaders' ? (
          <Suspense fallback={<Progress label="Loading" />}>
            <ShaderDiff {...props} draw={data.draw} entries={data.facets.shaders.entries} />
          </Suspense>
        ) : (
          <EntryTable key={tab} {...props} tab={tab} draw={data.draw} facet={data.facets[tab]} />
        )}
      </div>
    </section>
  );
}

export function DiffDetails(props: DiffViewProps): ReactNode {
  const { draw } = props.row;
  return draw ? <DrawTabs {...props} draw={draw} /> : <PassOutputs {...props} />;
}
