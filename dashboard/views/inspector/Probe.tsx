// A texel's exact values: under the pointer, in the bar below the picture, and for the chosen texel, in a table.
import { useSyncExternalStore, type ReactNode } from 'react';
import type { Aspect } from '../../client/capture-types';
import { UNKNOWN } from '../../client/format';
import type { Texel } from '../../client/picture-address';
import { channelNames } from '../../client/picture-display';
import { swatch, type Look } from '../../client/picture-paint';
import { rescale, type Size, type Texels } from '../../client/picture-texels';
import { IconButton } from '../controls/Icon';
import { copy } from '../shell/Toast';
import { NumberField, Section } from './fields';
import type { Stage } from './stage';
import type { Overlay } from './stage-paint';

/** The pictures on view, as they are probed. */
export interface Probed {
  texels: Texels;
  /** What `texels` is compared with. */
  before: Texels | null;
  /** Of `before`, and of `texels`. */
  names: readonly [string, string];
  full: Size;
  beforeFull?: Size;
  aspect: Aspect;
  look: Look;
}

export function Swatch({ values, look }: { values: number[]; look: Look }): ReactNode {
  return <span className="texel-swatch" style={{ background: swatch(values, look) }} />;
}

function valuesAt(texels: Texels, texel: Texel, full: Size) {
  const cell = texels.covering(texel, full);
  const origin = texels.origin(cell, full);
  return {
    values: texels.values(cell),
    texts: texels.texts(cell),
    integers: texels.integers(cell),
    /** Where they are really from, if a reduction dropped the texel itself. */
    standIn: origin.x === texel.x && origin.y === texel.y ? null : origin,
  };
}

/** In a target of another size, the texel at the same place in the picture. */
function valuesBefore({ before, full, beforeFull = full }: Probed, { x, y }: Texel) {
  const texel = {
    x: rescale(x, full.width, beforeFull.width),
    y: rescale(y, full.height, beforeFull.height),
  };
  const resized = full.width !== beforeFull.width || full.height !== beforeFull.height;
  return before && { ...valuesAt(before, texel, beforeFull), elsewhere: resized ? texel : null };
}

export function Readout({
  stage,
  probed,
  idle,
  overlay,
}: {
  stage: Stage;
  probed: Probed;
  idle: ReactNode;
  overlay?: Overlay;
}): ReactNode {
  const pointed = useSyncExternalStore(stage.changed.subscribe, () => stage.pointed);
  const { texels, full, aspect, look } = probed;
  if (!pointed || pointed.x >= full.width || pointed.y >= full.height) return idle;
  const now = valuesAt(texels, pointed, full);
  const was = valuesBefore(probed, pointed);
  return (
    <output className="readout clip" aria-label="Texel under the pointer" aria-live="off">
      <span className="readout-place">
        {pointed.x}, {pointed.y}
      </span>{' '}
      {overlay?.describe && <strong>{overlay.describe(pointed)} </strong>}
      <Swatch values={now.values} look={look} />
      {channelNames(aspect, texels.channels).map((name, at) => (
        <span key={name}>
          {' '}
          <b data-channel={name}>{name}</b>{' '}
          {was && was.texts[at] !== now.texts[at] && (
            <span className="muted">{`${was.standIn || was.elsewhere ? '≈' : ''}${was.texts[at] ?? UNKNOWN} → `}</span>
          )}
          {now.texts[at]}
          {now.integers && !was && <span className="muted"> ({now.integers[at]})</span>}
        </span>
      ))}
    </output>
  );
}

interface ChosenTexelProps {
  probed: Probed;
  texel: Texel;
  choose(texel: Texel | null): void;
  magnify(): void;
  /** Its history, which comes before its values. */
  children?: ReactNode;
}

export function ChosenTexel({ probed, texel, choose, magnify, children }: ChosenTexelProps): ReactNode {
  const { texels, names, full, aspect, look } = probed;
  const now = valuesAt(texels, texel, full);
  const was = valuesBefore(probed, texel);
  const standIn = now.standIn ?? was?.standIn;
  const place = (value: number, length: number) => Math.max(0, Math.min(length - 1, Math.floor(value)));
  const row = texels.layout.bottom_up ? full.height - 1 - texel.y : texel.y;
  const uv = [(texel.x + 0.5) / full.width, (row + 0.5) / full.height].map((share) => share.toFixed(4));
  const tools = (
    <>
      <NumberField
        label="Texel x"
        text={`${texel.x}`}
        onChange={(x) => choose({ ...texel, x: place(x, full.width) })}
      />
      <NumberField
        label="Texel y, from the top"
        text={`${texel.y}`}
        onChange={(y) => choose({ ...texel, y: place(y, full.height) })}
      />
      <span className="spacer" />
      <IconButton icon="search" label="Zoom to the texel" onClick={magnify} />
      <IconButton icon="copy" label="Copy its values" onClick={() => copy(now.texts.join(', '), 'Values')} />
      <IconButton icon="close" label="Let go of the texel" onClick={() => choose(null)} />
    </>
  );
  const figures = (
    <>
      <table className="figures" aria-label="Texel values">
        <thead>
          <tr>
            <th>
              <Swatch values={now.values} look={look} />
            </th>
            {was && <th>{names[0]}</th>}
            <th>{was ? names[1] : 'Value'}</th>
            {now.integers && <th>Stored</th>}
          </tr>
        </thead>
        <tbody>
          {channelNames(aspect, texels.channels).map((name, at) => (
            <tr key={name}>
              <th data-channel={name}>{name}</th>
              {was && <td className="muted">{was.texts[at] ?? UNKNOWN}</td>}
              <td>{now.texts[at]}</td>
              {now.integers && (
                <td className="muted">
                  {was?.integers &&
                    was.integers[at] !== now.integers[at] &&
                    `${was.integers[at] ?? UNKNOWN}→`}
                  {now.integers[at]}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted">
        UV {uv.join(', ')}
        {texels.layout.bottom_up && ` · row ${row} from bottom`}
      </p>
      {was?.elsewhere && (
        <p className="muted">
          {names[0]} has another size: its values are those of {was.elsewhere.x}, {was.elsewhere.y}.
        </p>
      )}
      {standIn && (
        <p className="trouble">
          Approximate: the reduced picture holds {standIn.x}, {standIn.y} in its place.
        </p>
      )}
    </>
  );
  return (
    <>
      <Section title="Texel" tools={tools}>
        {children || figures}
      </Section>
      {children && <Section title="Values">{figures}</Section>}
    </>
  );
}
