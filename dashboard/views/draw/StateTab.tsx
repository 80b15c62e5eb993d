// A step's state in groups, with what differs from the step before marked.
import { Fragment, type ReactNode } from 'react';
import { useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { onlyChanges, stateOf, type ComparedGroup } from './describe';
import { ComparedWith, type TabProps } from './parts';
import { toTab } from './place';

/** A long constant breaks after an underscore, not inside a word. */
const breakable = (text: string) =>
  text.split(/(?<=_)/).map((part, at) => (
    <Fragment key={at}>
      {at > 0 && <wbr />}
      {part}
    </Fragment>
  ));

export function StateEntries({ entries }: Pick<ComparedGroup, 'entries'>): ReactNode {
  return (
    <dl className="draw-entries">
      {entries.map(({ name, value, was }, index) => (
        <div key={index} data-changed={was !== undefined || undefined}>
          <dt>{breakable(name)}</dt>
          <dd>
            {breakable(value)} {was !== undefined && <small>was {breakable(was || 'empty')}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function StateTab({ draw, setting }: TabProps): ReactNode {
  const { model, update } = useViewer();
  const groups = stateOf(model, draw);
  const changed = onlyChanges(groups);
  if (groups.length === 0) return <p className="note muted">The program supplied no state for this step.</p>;
  return (
    <>
      <div className="toolbar draw-toolbar">
        <ComparedWith draw={draw} changes={changed.flatMap(({ entries }) => entries).length} />
        <Choice
          label="Which state"
          value={setting === 'changed' ? setting : ''}
          options={[
            { value: '', text: 'All' },
            { value: 'changed', text: 'Changed' },
          ]}
          onChange={(value) => update(toTab('state', value))}
        />
      </div>
      <div className="draw-scroll">
        <div className="draw-groups">
          {(setting === 'changed' ? changed : groups).map(({ name, unused, entries }, index) => (
            <section key={index} className="draw-section" aria-label={name} data-unused={unused || undefined}>
              <header>
                <h3>{name}</h3>
                {unused && <span title="It has no effect on this step">unused</span>}
              </header>
              <StateEntries entries={entries} />
            </section>
          ))}
        </div>
      </div>
    </>
  );
}
