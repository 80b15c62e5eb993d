// The inspector's small controls.
import { useState, type ReactNode } from 'react';
import { layersAt, type Plan, type Subject } from '../../client/picture-subjects';
import { Choice } from '../controls/Choice';
import { IconButton } from '../controls/Icon';

interface NumberFieldProps {
  label: string;
  text: string;
  onChange(value: number): void;
}

/** Takes a number at Enter, or when it is left. Anything else puts the old one back. */
export function NumberField({ label, text, onChange }: NumberFieldProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  return (
    <input
      className="number-field"
      aria-label={label}
      title={label}
      spellCheck={false}
      value={draft ?? text}
      onFocus={(event) => event.target.select()}
      onChange={(event) => setDraft(event.target.value)}
      onKeyDown={({ key, currentTarget }) => {
        if (key === 'Enter') currentTarget.blur();
        if (key === 'Escape') setDraft(null);
      }}
      onBlur={() => {
        if (draft?.trim() && Number.isFinite(Number(draft))) onChange(Number(draft));
        setDraft(null);
      }}
    />
  );
}

interface ToggleProps {
  on: boolean;
  title: string;
  children: ReactNode;
  onChange(on: boolean): void;
}

export function Toggle({ on, title, children, onChange }: ToggleProps): ReactNode {
  return (
    <button className="button small" aria-pressed={on} title={title} onClick={() => onChange(!on)}>
      {children}
    </button>
  );
}

interface StepperProps {
  name: string;
  value: number;
  count: number;
  onChange(value: number): void;
}

/** One of `count`, from 0. It is absent when there is no choice. */
export function Stepper({ name, value, count, onChange }: StepperProps): ReactNode {
  if (count < 2) return null;
  const go = (to: number) => onChange(Math.max(0, Math.min(count - 1, Math.round(to))));
  const lower = name.toLowerCase();
  return (
    <div className="cluster stepper">
      <span className="muted">{name}</span>
      <IconButton
        icon="previous"
        label={`Previous ${lower}`}
        disabled={value <= 0}
        onClick={() => go(value - 1)}
      />
      <NumberField label={`${name}, 0 to ${count - 1}`} text={String(value)} onChange={go} />
      <IconButton
        icon="next"
        label={`Next ${lower}`}
        disabled={value >= count - 1}
        onClick={() => go(value + 1)}
      />
    </div>
  );
}

/** The levels and layers of a texture or a live target, and which is on view. */
export interface Planes {
  level: number;
  levels: number;
  layer: number;
  layers: number;
  /** A cube's faces are layers, six to a cube. */
  layerName: 'Layer' | 'Slice' | 'Face';
}

/** Null for anything but a texture that a draw read. */
export function planesOf(subject: Subject | undefined, plan: Plan | undefined): Planes | null {
  if (subject?.kind !== 'input' || !subject.texture || !plan) return null;
  const { shape, levels } = subject.texture;
  const { level, layer } = plan;
  const layerName = shape.startsWith('Cube') ? 'Face' : shape === 'Volume' ? 'Slice' : 'Layer';
  return { level, levels, layer, layers: layersAt(subject.texture, level), layerName };
}

const FACES = ['+X', '−X', '+Y', '−Y', '+Z', '−Z'];

export function PlaneControls({
  planes: { level, levels, layer, layers, layerName },
  onChange,
}: {
  planes: Planes;
  onChange(change: { level: number } | { layer: number }): void;
}): ReactNode {
  const [cube, face] = [Math.floor(layer / 6), layer % 6];
  return (
    <>
      <Stepper name="Mip" value={level} count={levels} onChange={(to) => onChange({ level: to })} />
      {layerName === 'Face' ? (
        <>
          <Choice
            label="Face"
            value={face}
            options={FACES.map((text, value) => ({ value, text }))}
            onChange={(to) => onChange({ layer: cube * 6 + to })}
          />
          <Stepper
            name="Cube"
            value={cube}
            count={Math.ceil(layers / 6)}
            onChange={(to) => onChange({ layer: to * 6 + face })}
          />
        </>
      ) : (
        <Stepper name={layerName} value={layer} count={layers} onChange={(to) => onChange({ layer: to })} />
      )}
    </>
  );
}

export function Section({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title}>
      <header>
        <h3>{title}</h3>
        {tools}
      </header>
      {children}
    </section>
  );
}
