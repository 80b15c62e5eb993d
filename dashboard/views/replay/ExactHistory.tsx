// A texel's history by replay: every draw that covered it, what became of its fragment, and the values on the way.
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Component, Output } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatCount, plural, sentence } from '../../client/format';
import { outputSubject, type Texel } from '../../client/picture-address';
import { layoutOf } from '../../client/picture-clears';
import { encodeSrgb, type Look } from '../../client/picture-paint';
import type { PassTouches, Touch } from '../../replay/history';
import { DrawLink } from '../capture/links';
import { useCapture, useViewer } from '../capture/viewer';
import { Swatch } from '../inspector/Probe';
import { useReplayed } from './queries';

const TOUCHES_LISTED = 60;
const MOST_LETTERS = 30;

const OUTCOMES: Record<Exclude<Touch['outcome'], 'other'>, string> = {
  passed: 'passed',
  depth: 'failed depth',
  stencil: 'failed stencil',
  discard: 'discarded',
  scissor: 'scissored',
  culling: 'culled',
};

function Values({ touch, written, look }: { touch: Touch; written: PassTouches; look: Look }): ReactNode {
  const { model } = useViewer();
  const { outputs } = model.frame.passes[written.pass]!;
  const { output } = written;
  const { before, shader, after, outcome } = touch;
  const stored = (one: Output): Component => layoutOf(model, one)?.component ?? 'Float32';
  const text = (values: number[] | null | undefined, component: Component) =>
    values?.map((value) => formatComponent(value, component)).join(', ') ?? 'unknown';
  // Four floats in full would take two lines, and the three values could no longer be read down.
  const brief = (values: number[] | null | undefined, component: Component) =>
    component === 'Float32' && values && values.length > 2 && text(values, component).length > MOST_LETTERS
      ? `≈${text(
          values.map((value) => Number(value.toPrecision(Math.abs(value) < 0.1 ? 3 : 4))),
          component,
        )}`
      : text(values, component);
  const own = outputs[output]!;
  const srgb = /srgb/i.test(model.target(own.target)?.format ?? '');
  const line = (name: string, values: number[] | null | undefined, component: Component, encode = false) => (
    <>
      <dt>{name}</dt>
      <dd className="history-values">
        {values && (
          <Swatch
            values={values.map((value, at) => (encode && at < 3 ? encodeSrgb(value) : value))}
            look={look}
          />
        )}
        <span title={text(values, component)}>{brief(values, component)}</span>
      </dd>
    </>
  );
  const [depth, stencil] = ['Depth', 'Stencil'].map((wanted) =>
    outputs.findIndex(({ aspect }, index) => aspect === wanted && index !== output),
  ) as [number, number];
  return (
    <dl>
      {line('Before', before[output], stored(own))}
      {shader[output] && line('Shader', shader[output], 'Float32', srgb)}
      {line('After', after[output], stored(own))}
      {before[depth] && (shader[depth] || outcome === 'depth') && (
        <>
          <dt>Depth</dt>
          <dd title="The fragment’s depth, and the one that it was tested against">
            {text(shader[depth], 'Float32')} against {text(before[depth], stored(outputs[depth]!))}
          </dd>
        </>
      )}
      {before[stencil] && (outcome === 'stencil' || String(before[stencil]) !== String(after[stencil])) && (
        <>
          <dt>Stencil</dt>
          <dd>
            {before[stencil]}
            {String(before[stencil]) !== String(after[stencil]) && ` → ${text(after[stencil], 'Uint8')}`}
          </dd>
        </>
      )}
    </dl>
  );
}

interface ExactHistoryProps {
  pass: number;
  output: number;
  texel: Texel;
  look: Look;
  /** The history by the captured pictures, for when replay cannot give it all. */
  fallback: ReactNode;
}

export function ExactHistory({ pass, output, texel, look, fallback }: ExactHistoryProps): ReactNode {
  const { model, draw, state } = useCapture();
  const [all, setAll] = useState(false);
  const { target, aspect, level, layer } = model.frame.passes[pass]!.outputs[output]!;
  const { data, error, isFetching } = useReplayed(
    ['history', target, aspect, level, layer, texel],
    ({ engine, session }, asking) => engine.history(session, pass, output, texel, asking),
    { keep: true },
  );
  const touches = data?.flatMap((written) => written.touches) ?? [];
  const refused = data?.flatMap((written) => written.refused) ?? [];
  const listed = new Set(all ? touches : touches.slice(-TOUCHES_LISTED));
  const current = touches.findLast(({ step }) => step <= draw);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = list.current;
    const row = box?.querySelector<HTMLElement>('[aria-current=true]');
    if (box && row)
      box.scrollTop = Math.min(
        row.offsetTop,
        Math.max(box.scrollTop, row.offsetTop + row.offsetHeight - box.clientHeight),
      );
  }, [current]);
  if (error) {
    return (
      <>
        <p className="trouble">Replay cannot trace it. {sentence(error.message)}</p>
        {fallback}
      </>
    );
  }

  return (
    <>
      <div className="history exact" role="group" aria-label="Replayed texel history" aria-busy={isFetching}>
        <header>
          <h3>History</h3>
          <span className="badge">replayed</span>
        </header>
        <div ref={list} className="history-list">
          {!data && <p className="muted">Trying each draw at the texel…</p>}
          {listed.size < touches.length && (
            <button className="link" onClick={() => setAll(true)}>
              Show the {formatCount(touches.length - listed.size)} earlier steps
            </button>
          )}
          {data?.map((written) => {
            const subject = outputSubject(model.frame.passes[written.pass]!, written.output);
            const to = { inspector: { ...state.inspector, subject } };
            return (
              <ul key={written.pass}>
                <li className="history-pass clip">{model.passName(written.pass)}</li>
                {written.touches
                  .filter((touch) => listed.has(touch))
                  .map((touch) => (
                    <li key={touch.step} aria-current={touch === current} data-outcome={touch.outcome}>
                      <span>
                        <DrawLink draw={touch.step} to={to} />{' '}
                        {touch.outcome !== 'other' && <b>{OUTCOMES[touch.outcome]}</b>}
                        {touch.fragments > 1 && (
                          <span className="muted" title="It is judged by the last of those that got furthest">
                            , of {plural(touch.fragments, 'fragment')}
                          </span>
                        )}
                      </span>
                      <Values touch={touch} written={written} look={look} />
                    </li>
                  ))}
                {written.touches.length + written.refused.length === 0 && (
                  <li className="muted">No draw covered it</li>
                )}
              </ul>
            );
          })}
        </div>
        {refused[0] && (
          <p className="trouble">
            <DrawLink draw={refused[0].step} />{' '}
            {refused.length > 1 && `and ${plural(refused.length - 1, 'other step')} `}may have touched it too.{' '}
            {refused[0].reason}
          </p>
        )}
      </div>
      {refused.length > 0 && fallback}
    </>
  );
}
