// Two builds or recordings compared: which pass made the head slower, and why.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMemo, type ReactNode } from 'react';
import { askedOf, type CompareState } from '../../client/compare-address';
import { compareCommand, getComparison } from '../../client/compare-api';
import { select, sideName, TONES } from '../../client/compare-describe';
import { sentence } from '../../client/format';
import { Message, Progress } from '../controls/Message';
import { useActions } from '../shell/actions';
import { useTitle } from '../shell/navigation';
import { copy } from '../shell/Toast';
import { TopBar } from '../shell/TopBar';
import { Outcome } from './Outcome';
import { Question } from './Question';
import { ScopesPanel } from './ScopesPanel';
import { SubjectPanel } from './SubjectPanel';
import { Suggestions } from './Suggestions';
import { Tables } from './Tables';
import './compare.css';

export default function ComparePage({ state }: { state: CompareState }): ReactNode {
  const asked = askedOf(state);
  const complete = asked.base !== null && asked.head !== null;
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ['compare', asked],
    queryFn: ({ signal }) => getComparison(asked, signal),
    enabled: complete,
    placeholderData: keepPreviousData,
    // Back from a recording or a capture should find the comparison as it was left.
    gcTime: 60_000,
  });
  const comparison = complete && !error ? data : undefined;
  const { case: wantedCase, pass, figure } = state;
  const selection = useMemo(
    () => (comparison ? select(comparison, { case: wantedCase, pass, figure }) : null),
    [comparison, wantedCase, pass, figure],
  );
  useTitle(
    comparison
      ? `${TONES[comparison.verdict].word}: ${sideName(comparison.base)} → ${sideName(comparison.head)}`
      : 'Compare',
  );
  useActions([
    {
      group: 'Compare',
      label: 'Compare again, with any new runs',
      keys: ['U'],
      disabled: !complete,
      run: refetch,
    },
    {
      group: 'Compare',
      label: 'Copy the command that checks this',
      disabled: !complete,
      run: () => copy(compareCommand(asked), 'Command'),
    },
  ]);

  return (
    <>
      <TopBar />
      <main className="panel compare">
        <Question asked={asked} comparison={isPlaceholderData ? undefined : comparison} />
        {isFetching && <Progress label="Comparing" />}
        {!complete && <Suggestions asked={asked} />}
        {complete && error && (
          <Message title="These could not be compared">
            <p role="alert">{sentence(error.message)}</p>
          </Message>
        )}
        {complete && !error && !comparison && <p className="message muted">Comparing…</p>}
        {comparison && (
          <div
            className={isPlaceholderData ? 'comparison outdated' : 'comparison'}
            aria-busy={isPlaceholderData}
          >
            <Outcome comparison={comparison} selection={selection} />
            {selection ? (
              <div className="case">
                <ScopesPanel comparison={comparison} selection={selection} zoom={state.zoom} />
                <Tables comparison={comparison} selection={selection} tab={state.tab} />
                {selection.subject && (
                  <SubjectPanel
                    comparison={comparison}
                    selection={selection}
                    subject={selection.subject}
                    zoom={state.plot}
                  />
                )}
              </div>
            ) : (
              <Message title="Nothing to compare">
                <p>
                  Runs are matched by app, scenario and device. Choose other sides above, or narrow them less.
                </p>
              </Message>
            )}
          </div>
        )}
      </main>
    </>
  );
}
