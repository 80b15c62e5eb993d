// What the server reads from a pass's pictures: how much each draw changed, and the history of one texel.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import {
  useEffect,
  useMemo,
  useRef,
  useState,
  type ComponentProps,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { getPassChanges, getTexelHistory } from '../../client/capture-api';
import type { Component, PassChanges, TexelValue } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatCount, formatPercent, sentence } from '../../client/format';
import { outputSubject, type Texel } from '../../client/picture-address';
import { likelyClear } from '../../client/picture-clears';
import type { Look } from '../../client/picture-paint';
import { whyNoBackend } from '../../replay/apis';
import { DrawLink, ViewLink } from '../capture/links';
import { useCapture, useViewer } from '../capture/viewer';
import { OverdrawFact } from '../replay/Overdraw';
import { Section } from './fields';
import { Swatch } from './Probe';

interface OutputProps {
  pass: number;
  output: number;
}

/** A capture never changes, and these answers are small and slow to work out. */
const KEPT = { staleTime: Infinity, gcTime: 300_000 };
const CHANGES_LISTED = 40;
const MOST_BARS = 110;

function Approximate(): ReactNode {
  return (
    <span className="badge approximate" title="Some of the draws’ pictures are reduced or missing">
      approximate
    </span>
  );
}

interface CauseProps {
  draw: number;
  since: number;
  to?: ComponentProps<typeof DrawLink>['to'];
}

/** The step that made a change or, where those before it have no picture, the run of steps that holds it. */
function Cause({ draw, since, to }: CauseProps): ReactNode {
  if (since === draw) return <DrawLink draw={draw} to={to} />;
  return (
    <>
      <span className="muted">Among {formatCount(draw - since + 1)} steps:</span>{' '}
      <DrawLink draw={since} to={to} /> <span className="muted">to</span> <DrawLink draw={draw} to={to} />
    </>
  );
}

/** A bar for each draw, as high as the share of texels that it changed. A click goes to the draw. */
function ChangeBars({ pass, steps }: { pass: number; steps: PassChanges['steps'] }): ReactNode {
  const { model, draw, update, peek } = useCapture();
  const [first, count] = [model.firstDraw(pass), model.frame.passes[pass]!.draw_count];
  const slots = Math.min(count, MOST_BARS);
  const { bars, path } = useMemo(() => {
    const bars = new Array<(typeof steps)[number] | undefined>(slots);
    const drawn = steps.filter((step) => model.frame.draws[step.draw]?.kind !== 'Clear');
    for (const step of drawn) {
      const slot = Math.floor(((step.draw - first) * slots) / count);
      if (step.changed > (bars[slot]?.changed ?? 0)) bars[slot] = step;
    }
    const most = bars.reduce((most, bar) => Math.max(most, bar?.changed ?? 0), 0);
    const outlines = bars.map(
      (bar, slot) => `M${slot + 0.1} 100v${-Math.max(4, (100 * bar!.changed) / most)}h.8V100`,
    );
    return { bars, path: outlines.join('') };
  }, [model, steps, first, count, slots]);
  const drawAt = ({ currentTarget, clientX }: MouseEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = Math.max(0, Math.min(0.9999, (clientX - left) / width));
    return bars[Math.floor(share * slots)]?.draw ?? first + Math.floor(share * count);
  };
  if (count < 3 || !path) return null;
  return (
    <svg
      className="change-bars"
      viewBox={`0 0 ${slots} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label="How much each draw changed"
      onClick={(event) => update({ draw: drawAt(event) })}
      onMouseMove={(event) => peek({ draw: drawAt(event), at: { x: event.clientX, y: event.clientY } })}
      onMouseLeave={() => peek(null)}
    >
      <rect x={Math.floor(((draw - first) * slots) / count)} width={1} height={100} />
      <path d={path} />
    </svg>
  );
}

export function PassFigures({ pass, output }: OutputProps): ReactNode {
  const { model } = useViewer();
  const { kind, outputs } = model.frame.passes[pass]!;
  const { cleared_to, level } = outputs[output]!;
  const mipSource = kind === 'Mipmaps' && level === 0;
  const { data, error } = useQuery({
    enabled: !mipSource,
    queryKey: ['changes', model.id, pass, output],
    queryFn: ({ signal }) => getPassChanges(model.id, pass, output, signal),
    ...KEPT,
  });
  const most = data?.steps.find((step) => step.draw === data.most);
  if (mipSource) {
    return (
      <Section title="This pass">
        <p className="muted">It makes the smaller mips from this one, which it leaves as it was.</p>
      </Section>
    );
  }
  return (
    <Section title="This pass" tools={data?.approximate && <Approximate />}>
      {!data && (
        <p className={error ? 'error' : 'muted'}>
          {error ? sentence(error.message) : 'Comparing its pictures…'}
        </p>
      )}
      {data && (
        <>
          <dl className="facts">
            <dt>{cleared_to ? 'Covered' : 'Changed'}</dt>
            <dd>
              {data.covered === null
                ? 'Unknown without pictures'
                : data.covered === 0 && !cleared_to
                  ? 'No texel'
                  : `${formatPercent(data.covered)} of the target`}
            </dd>
            {most && (
              <>
                <dt>Changed most</dt>
                <dd>
                  <Cause draw={most.draw} since={most.since} />
                </dd>
              </>
            )}
            {kind === 'Render' && <OverdrawFact />}
          </dl>
          {!cleared_to && data.covered !== null && data.covered < 1 && (
            <p className="muted">
              With no clear, what it covered is unknown: it may have drawn what was already there.
            </p>
          )}
          <ChangeBars pass={pass} steps={data.steps} />
        </>
      )}
    </Section>
  );
}

interface HistoryProps extends OutputProps {
  texel: Texel;
  component: Component;
  look: Look;
}

export function History({ pass, output, texel, component, look }: HistoryProps): ReactNode {
  const { model, draw, state } = useCapture();
  const [all, setAll] = useState(false);
  const { target, aspect, level, layer } = model.frame.passes[pass]!.outputs[output]!;
  const { data, error, isPlaceholderData } = useQuery({
    // The answer covers the whole frame, so it is the same from every pass.
    queryKey: ['history', model.id, target, aspect, level, layer, texel],
    queryFn: ({ signal }) => getTexelHistory(model.id, pass, output, texel, signal),
    placeholderData: keepPreviousData,
    ...KEPT,
  });
  const values = (value: TexelValue | null) => {
    const numbers = value?.map(Number);
    return numbers ? (
      <span className="history-values">
        <Swatch values={numbers} look={look} />
        <span>{numbers.map((number) => formatComponent(number, component)).join(', ')}</span>
      </span>
    ) : (
      <span className="muted">Not kept</span>
    );
  };
  const changes = data?.passes.flatMap((written) => written.changes) ?? [];
  const listed = new Set(all ? changes : changes.slice(-CHANGES_LISTED));
  const clears = new Map(
    data?.passes.flatMap((written) => {
      const own = model.frame.passes[written.pass]!.outputs[written.output]!;
      return written.changes.map((change) => [change, likelyClear(model, own, change)] as const);
    }),
  );
  const current = changes.findLast((change) => (clears.get(change) ?? change.draw) <= draw);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Not scrollIntoView, which would move the side panel and the page too.
    const box = list.current!;
    const { offsetTop = 0, offsetHeight = 0 } = box.querySelector<HTMLElement>('[aria-current=true]') ?? {};
    box.scrollTop = Math.min(offsetTop, Math.max(box.scrollTop, offsetTop + offsetHeight - box.clientHeight));
  }, [current]);

  return (
    <div
      className="history"
      role="group"
      aria-label="Texel history"
      aria-busy={isPlaceholderData || (!data && !error)}
    >
      <header>
        <h3>History</h3>
        {data?.passes.some((written) => written.approximate) && <Approximate />}
      </header>
      <div ref={list} className="history-list">
        {!data && (
          <p className={error ? 'error' : 'muted'}>
            {error ? sentence(error.message) : 'Reading the pictures…'}
          </p>
        )}
        {listed.size < changes.length && (
          <button className="link" onClick={() => setAll(true)}>
            Show the {formatCount(changes.length - listed.size)} earlier changes
          </button>
        )}
        {data?.passes.map((written, index) => {
          const subject = outputSubject(model.frame.passes[written.pass]!, written.output);
          const to = { inspector: { ...state.inspector, subject } };
          const own = written.changes.filter((change) => listed.has(change));
          const last = written.changes.at(-1);
          return (
            <ul key={`${written.pass} ${written.output}`}>
              <li className="history-pass clip">{model.passName(written.pass)}</li>
              {(index === 0 || String(written.before) !== String(data.passes[index - 1]!.after)) && (
                <li>
                  <span className="muted">Before</span>
                  {values(written.before)}
                </li>
              )}
              {own.map((change) => (
                <li key={change.draw} aria-current={change === current}>
                  <span>
                    {clears.get(change) === null ? (
                      <Cause draw={change.draw} since={change.since} to={to} />
                    ) : (
                      <span title="The clear has no picture, but the next picture has its value here">
                        <span className="muted">Probably</span>{' '}
                        <DrawLink draw={clears.get(change)!} to={to}>
                          the pass’s clear
                        </DrawLink>
                      </span>
                    )}
                    {change.approximate && change.since === change.draw && (
                      <span className="trouble" title="From a reduced picture">
                        {' '}
                        ≈
                      </span>
                    )}
                  </span>
                  {values(change.value)}
                </li>
              ))}
              {!last && (
                <li className="muted">{written.approximate ? 'No change was seen' : 'No draw changed it'}</li>
              )}
              {String(last?.value ?? written.before) !== String(written.after) && (
                <li>
                  <span className="muted">After</span>
                  {values(written.after)}
                </li>
              )}
            </ul>
          );
        })}
      </div>
      {!state.replay && !whyNoBackend(model.capture.api) && (
        <p className="muted">
          <ViewLink to={{ replay: 'picture' }}>Replay it</ViewLink> for every draw that covered it, even a
          hidden one.
        </p>
      )}
    </div>
  );
}
