// The small parts of comparisons and trends: a verdict, a chooser of labels, and a canvas's life in React.
import { useEffect, useRef, useState, type FocusEventHandler, type ReactNode, type RefObject } from 'react';
import { TONES, type Tone } from '../../client/compare-describe';
import type { ChartListener } from '../../timeline/compare-chart';
import type { Point } from '../../timeline/gestures';
import type { Viewport } from '../../timeline/viewport';
import { PositionBar } from '../controls/Zoom';
import './parts.css';

/** `children` stand in for the verdict's own word. */
export function Verdict({
  tone,
  title,
  children,
}: {
  tone: Tone;
  title?: string;
  children?: ReactNode;
}): ReactNode {
  const { sign, word } = TONES[tone];
  return (
    <span className="verdict" data-tone={tone} title={title}>
      <span
        className="verdict-sign"
        role={children ? 'img' : undefined}
        aria-label={word}
        aria-hidden={!children}
      >
        {sign}
      </span>
      {children ?? word}
    </span>
  );
}

interface PickProps {
  label: string;
  value: string | null;
  /** What choosing nothing is called, if that may be chosen. */
  none?: string;
  options: (string | null | { value: string; text: string })[];
  onChange(value: string | null): void;
}

/** A value from a link is listed even if the archive lacks it, so that it can be seen and cleared. */
export function Pick({ label, value, none, options, onChange }: PickProps): ReactNode {
  const texts = new Map(
    options.flatMap((one) =>
      one === null ? [] : [typeof one === 'string' ? [one, one] : [one.value, one.text]],
    ),
  );
  if (value !== null && !texts.has(value)) texts.set(value, value);
  return (
    <label className="pick">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value ?? ''}
        onChange={(event) => onChange(event.target.value || null)}
      >
        {none && <option value="">{none}</option>}
        {[...texts].map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface ChartCanvasProps {
  /** Its name among the graphs that keys act on. */
  graph: string;
  label: string;
  canvas: RefObject<HTMLCanvasElement | null>;
  viewport?: Viewport;
  onFocus?: FocusEventHandler;
}

export function ChartCanvas({ graph, label, canvas, viewport, onFocus }: ChartCanvasProps): ReactNode {
  return (
    <>
      <div
        className="graph chart"
        data-graph={graph}
        tabIndex={0}
        role="img"
        aria-label={label}
        onFocus={onFocus}
      >
        <canvas ref={canvas} />
      </div>
      {viewport && <PositionBar label={`Position in the ${graph.toLowerCase()}`} viewport={viewport} />}
    </>
  );
}

interface ChartInUse<Made, Hit> {
  canvas: RefObject<HTMLCanvasElement | null>;
  chart: Made | undefined;
  hover: { at: Point; hit: Hit } | null;
}

/** Keeps a chart on a canvas for as long as the component lives. `onTap` may change, but not come or go. */
export function useChart<Made extends { dispose(): void }, Hit>(
  Kind: new (canvas: HTMLCanvasElement, listener: ChartListener<Hit>) => Made,
  onTap?: ChartListener<Hit>['tap'],
): ChartInUse<Made, Hit> {
  const canvas = useRef<HTMLCanvasElement>(null);
  const tap = useRef(onTap);
  const [chart, setChart] = useState<Made>();
  const [hover, setHover] = useState<ChartInUse<Made, Hit>['hover']>(null);
  useEffect(() => {
    tap.current = onTap;
  });
  useEffect(() => {
    const made = new Kind(canvas.current!, {
      hover: setHover,
      tap: tap.current && ((hit, touch) => tap.current?.(hit, touch)),
    });
    setChart(made);
    return () => made.dispose();
  }, [Kind]);
  return { canvas, chart, hover };
}
