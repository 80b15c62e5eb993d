// The bar that says what is compared: the two sides, what narrows them, and the smallest change that matters.
import { useState, type ReactNode } from 'react';
import type { Asked } from '../../client/compare-address';
import { parsePercent, toPercent } from '../../client/compare-describe';
import type { Comparison } from '../../client/compare-types';
import { Icon, IconButton } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { announce } from '../shell/Toast';
import { Pick } from './parts';
import { ask, useLabels } from './place';
import { SidePicker } from './SidePicker';

interface NumberFieldProps {
  label: string;
  name: keyof Asked;
  text: string;
  placeholder: string;
  /** What it takes, for its tooltip and for a mistake. */
  takes: string;
  read?(text: string): number | null;
}

const readWhole = (text: string) =>
  /^(\d{1,15}|\d{1,3}(,\d{3}){1,4})$/.test(text) ? Number(text.replaceAll(',', '')) : null;

/** A comparison is costly, so it is asked on Enter or on leaving the field, and not at each key. */
function NumberField({
  label,
  name,
  text,
  placeholder,
  takes,
  read = readWhole,
}: NumberFieldProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  const typed = draft?.trim();
  const invalid = !!typed && read(typed) === null;
  const commit = () => {
    if (invalid) return announce(`${label} takes ${takes}.`);
    setDraft(null);
    if (typed !== undefined && typed !== text) ask({ [name]: typed ? String(read(typed)) : null });
  };
  return (
    <input
      className="text-field numeric"
      inputMode="decimal"
      aria-label={label}
      aria-invalid={invalid}
      title={`${label}: ${takes}`}
      placeholder={placeholder}
      value={draft ?? text}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => (key === 'Enter' ? commit() : key === 'Escape' && setDraft(null))}
    />
  );
}

const NARROWING = [
  'app',
  'scenario',
  'device',
  'region',
  'from_frame',
  'to_frame',
  'warmup',
  'threshold',
] as const;

export function Question({ asked, comparison }: { asked: Asked; comparison?: Comparison }): ReactNode {
  // The choices on offer are those of the one app on view, even if the link does not name it.
  const compared = new Set(comparison?.cases.map(({ app }) => app));
  const within = { ...asked, app: asked.app ?? (compared.size === 1 ? [...compared][0]! : null) };
  const [apps, labels] = [useLabels(null).data?.app ?? [], useLabels(within.app).data];
  const [unfolded, setUnfolded] = useState(false);
  const swap = () => ask({ base: asked.head, head: asked.base });
  const regions = comparison?.cases.flatMap((one) => one.regions) ?? [];
  const narrowed = NARROWING.filter((name) => asked[name] !== null).length;
  const threshold = Number(asked.threshold ?? NaN);
  const field = (name: keyof Asked) => ({ name, text: asked[name] ?? '' });
  useActions([{ group: 'Compare', label: 'Swap the base and the head', keys: ['X'], run: swap }]);

  return (
    <section className="toolbar question" aria-label="What is compared">
      <div className="cluster sides">
        <SidePicker side="base" asked={within} found={comparison?.base} />
        <IconButton icon="compare" label="Swap the base and the head" shortcut="X" onClick={swap} />
        <SidePicker side="head" asked={within} found={comparison?.head} />
      </div>
      <button
        className="button quiet narrowing-switch"
        aria-expanded={unfolded}
        onClick={() => setUnfolded(!unfolded)}
      >
        Options{narrowed > 0 && ` (${narrowed})`} <Icon name={unfolded ? 'up' : 'down'} />
      </button>
      <div className="narrowing" data-unfolded={unfolded}>
        <Pick
          label="App"
          none="All"
          value={asked.app}
          options={apps.map(({ value }) => value)}
          onChange={(app) => ask({ app, scenario: null, device: null, case: null })}
        />
        {(['scenario', 'device'] as const).map(
          (label) =>
            (asked[label] !== null || !!labels?.[label].length) && (
              <Pick
                key={label}
                label={label === 'scenario' ? 'Scenario' : 'Device'}
                none="All"
                value={asked[label]}
                options={labels?.[label].map(({ value }) => value) ?? []}
                onChange={(value) => ask({ [label]: value, case: null })}
              />
            ),
        )}
        {(regions.length > 0 || asked.region !== null) && (
          <Pick
            label="Region"
            none="Whole run"
            value={asked.region}
            options={regions}
            onChange={(region) => ask({ region })}
          />
        )}
        <div className="pick">
          <span>Frames</span>
          <NumberField
            label="First frame"
            placeholder="first"
            takes="a frame's number"
            {...field('from_frame')}
          />
          <NumberField
            label="Last frame"
            placeholder="last"
            takes="a frame's number"
            {...field('to_frame')}
          />
        </div>
        <div className="pick">
          <span>Warm-up</span>
          <NumberField
            label="Warm-up"
            placeholder="auto"
            takes="a number of frames to leave out"
            {...field('warmup')}
          />
        </div>
        <div className="pick">
          <span>Threshold</span>
          <NumberField
            label="Threshold"
            name="threshold"
            text={Number.isFinite(threshold) ? `${toPercent(threshold)}%` : (asked.threshold ?? '')}
            placeholder={comparison ? `${toPercent(comparison.threshold)}%` : 'auto'}
            takes="the smallest change that matters, as a percentage such as 5 or 2.5"
            read={parsePercent}
          />
        </div>
        {(asked.rules !== null || asked.floor_ms !== null) && (
          <button
            className="button"
            title={`This link has rules of its own. Click to drop them.\n${asked.rules ?? `Floor: ${asked.floor_ms} ms`}`}
            onClick={() => ask({ rules: null, floor_ms: null })}
          >
            Own rules <Icon name="close" />
          </button>
        )}
      </div>
    </section>
  );
}
