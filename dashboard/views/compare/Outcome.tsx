// The top of a comparison: the verdict, who is to blame and why, what would settle it, and the cases.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { getRecording } from '../../client/api';
import { runCommand } from '../../client/compare-api';
import {
  briefChange,
  caseKey,
  caseName,
  differences,
  failsGate,
  formatCountOf,
  formatTimes,
  isPass,
  SIDE_TITLES,
  SIDES,
  toneOf,
  type Selection,
  type SideName,
  type Subject,
} from '../../client/compare-describe';
import type { Case, Comparison, Run } from '../../client/compare-types';
import { formatMetric, plural, sentence } from '../../client/format';
import { Icon } from '../controls/Icon';
import { Command } from '../controls/Message';
import { useActions } from '../shell/actions';
import { Verdict } from './parts';
import { ask, selectSubject, updateComparison } from './place';

const FINDINGS_SHOWN = 3;
/** What the docs advise, for when the server cannot estimate the runs needed. */
const ADVISED_RUNS = 3;
/** No command asks for more runs a side. A row that needs more needs a quieter machine. */
const MOST_RUNS = 20;

/** The command that records a side again, as long as `run` and with its labels, with more `flags`. */
export function RunAgain({
  side,
  run,
  flags,
}: {
  side: SideName;
  run: Run;
  flags: (string | number)[];
}): ReactNode {
  const { data } = useQuery({
    queryKey: ['compare-recording', run.recording],
    queryFn: ({ signal }) => getRecording(run.recording, signal),
  });
  const frames = data?.streams.find(({ id }) => id === run.stream)?.frames;
  return (
    data && (
      <div className="run-again">
        <span className="muted">{SIDE_TITLES[side]}</span>
        <Command text={runCommand(data, [...(frames ? ['--frames', frames] : []), ...flags])} />
      </div>
    )
  );
}

function MoreRuns({ of }: { of: Case }): ReactNode {
  const estimates = [...of.passes, ...of.frame].flatMap((one) =>
    toneOf(one) === 'inconclusive' ? (one.runs_needed ?? []) : [],
  );
  const reachable = estimates.filter((runs) => runs <= MOST_RUNS);
  const enough = reachable.length > 0 ? Math.max(...reachable) : estimates.length > 0 ? MOST_RUNS : 0;
  const wanted = Math.max(enough, of.noise === 'runs' ? 0 : ADVISED_RUNS);
  return SIDES.map((side) => {
    const [run, missing] = [of[side].at(-1), wanted - of[side].length];
    return run && missing > 0 && <RunAgain key={side} side={side} run={run} flags={['--repeat', missing]} />;
  });
}

function Blame({ subject }: { subject: Subject }): ReactNode {
  const matched = isPass(subject) && subject.status === 'matched';
  const changed = matched ? differences(subject) : [];
  return (
    <>
      <button className="finding-name clip" onClick={() => selectSubject(subject)}>
        {subject.name}
      </button>
      <Verdict tone={toneOf(subject)}>{briefChange(subject)}</Verdict>
      {subject.base_ms !== null && subject.head_ms !== null && (
        <span className="numeric">{formatTimes(subject)}</span>
      )}
      {changed.length > 0 && <strong>{sentence(changed.join('; '))}</strong>}
      {matched && changed.length === 0 && (
        <span className="muted">No recorded count or program changed. Captures show state and uniforms.</span>
      )}
      {subject.accepted && (
        <span className="muted">
          Accepted by {subject.accepted.by}: {subject.accepted.reason}
        </span>
      )}
    </>
  );
}

/** All that fails the case. The frame's own times are blamed only if no pass is. */
function Findings({ selection }: { selection: Selection }): ReactNode {
  const { case: one, passes, guilty } = selection;
  const times = guilty.some(isPass) ? guilty.filter(isPass) : guilty;
  const exact = (name: string, tab: 'counts' | 'budgets', figures: string) => (
    <>
      <button className="finding-name clip" onClick={() => updateComparison({ tab })}>
        {name}
      </button>
      <Verdict tone="regression">{figures}</Verdict>
    </>
  );
  const counted = passes.filter((pass) => !times.includes(pass) && pass.counts.some(failsGate));
  const findings = [
    ...times.map((subject) => <Blame subject={subject} />),
    ...one.budgets
      .filter(({ state }) => state === 'exceeded')
      .map(({ pass, metric, unit, value, max }) =>
        exact(
          `${pass ?? 'Frame'}: ${metric}`,
          'budgets',
          `${formatMetric(value, unit, true)}, over its budget of ${formatMetric(max, unit, true)}`,
        ),
      ),
    ...counted.map((pass) => <Blame subject={pass} />),
    ...one.counts
      .filter(failsGate)
      .map((count) =>
        exact(count.name, 'counts', `${formatCountOf(count, 'base')} → ${formatCountOf(count, 'head')}`),
      ),
    ...passes.filter(({ accepted }) => accepted).map((pass) => <Blame subject={pass} />),
  ];
  if (findings.length === 0) return null;
  // A line that says there is one more could as well be that one.
  const left = findings.length > FINDINGS_SHOWN + 1 ? findings.length - FINDINGS_SHOWN : 0;
  return (
    <ul className="blame" aria-label="Findings">
      {findings.slice(0, findings.length - left).map((finding, index) => (
        <li key={index}>{finding}</li>
      ))}
      {left > 0 && <li className="muted">And {left} more, in the tables below.</li>}
    </ul>
  );
}

export function Outcome({
  comparison,
  selection,
}: {
  comparison: Comparison;
  selection: Selection | null;
}): ReactNode {
  const { verdict, summary, cases } = comparison;
  const chosen = selection?.case;
  // It may open with a pass's name, whose letters are not ours to change.
  const headline = summary.replace(/\.?$/, '.');
  // The summary is often the first need's own opening.
  const needs = (chosen?.needs.length ? chosen.needs : comparison.needs)
    .map((need) => need.replace(headline, '').trim())
    .filter(Boolean);
  const unsettled = (chosen ?? comparison).verdict === 'inconclusive';
  const warnings = new Set([...comparison.warnings, ...(chosen?.warnings ?? [])].map(({ text }) => text));
  return (
    <section className="outcome" data-tone={verdict} aria-label="Verdict">
      <header>
        <Verdict tone={verdict} />
        <h1>{headline}</h1>
      </header>
      {chosen && cases.length > 1 && <Cases cases={cases} chosen={chosen} />}
      {selection && <Findings selection={selection} />}
      {(needs.length > 0 || unsettled) && (
        <div className={unsettled ? 'needs' : 'needs aside'} role="group" aria-label="What is needed">
          {needs.map((need, index) => (
            <p key={index}>{need}</p>
          ))}
          {unsettled && chosen && <MoreRuns of={chosen} />}
        </div>
      )}
      {warnings.size > 0 && (
        <ul className="outcome-warnings" aria-label="Warnings">
          {[...warnings].map((text) => (
            <li key={text}>
              <Icon name="warning" /> {text}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function Cases({ cases, chosen }: { cases: Case[]; chosen: Case }): ReactNode {
  const open = (one: Case) => ask({ case: caseKey(one) });
  const step = (by: number) => open(cases.at((cases.indexOf(chosen) + by) % cases.length)!);
  useActions([
    { group: 'Compare', label: 'Go to the previous case', keys: ['['], run: () => step(-1) },
    { group: 'Compare', label: 'Go to the next case', keys: [']'], run: () => step(1) },
  ]);
  return (
    <div className="cases" role="group" aria-label={plural(cases.length, 'case')}>
      {cases.map((one, index) => (
        <button key={index} className="button" aria-pressed={one === chosen} onClick={() => open(one)}>
          <span className="clip">{caseName(one, cases)}</span> <Verdict tone={one.verdict} />
        </button>
      ))}
    </div>
  );
}
