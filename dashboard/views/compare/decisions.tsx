// What a team can decide about a comparison: that a regression is intended, or that a pass was renamed.
import { useMutation, useQuery, useQueryClient, type UseMutationResult } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import {
  accept,
  declareRename,
  getRenames,
  withdrawAcceptance,
  withdrawRename,
} from '../../client/compare-api';
import { caseKey, caseName, failsGate, isPass, toneOf, type Subject } from '../../client/compare-describe';
import type { Case, PassChange } from '../../client/compare-types';
import { formatDate, sentence } from '../../client/format';
import { useDenial } from '../access/session';
import { Dialog } from '../controls/Dialog';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { announce, announceFailure } from '../shell/Toast';
import { Pick } from './parts';
import { updateComparison } from './place';

/** Makes a change, which resolves to what to announce, and compares again. */
function useDecision(): UseMutationResult<string, Error, () => Promise<string>> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (change) => change(),
    onSuccess: async (done) => {
      await queries.invalidateQueries({ queryKey: ['compare'] });
      announce(done);
    },
  });
}

/** The default selection is the worst, which a decision is about to change. */
function keepInView(of: Case, subject: Subject): void {
  updateComparison({
    case: caseKey(of),
    ...(isPass(subject) ? { pass: subject.key } : { figure: subject.id }),
  });
}

interface AcceptancesProps {
  /** The head's, or the id of a recording that has none: what an acceptance is kept for. */
  build: string;
  of: Case;
  subject: Subject;
}

function AcceptDialog({ build, of, subject, onClose }: AcceptancesProps & { onClose(): void }): ReactNode {
  const decision = useDecision();
  const [reason, setReason] = useState('');
  const failing = toneOf(subject) === 'regression' || (isPass(subject) && subject.counts.some(failsGate));
  const [onlyPass, setOnlyPass] = useState(isPass(subject) && failing);
  const [onlyCase, setOnlyCase] = useState(false);
  const submit = async () => {
    await accept({
      app: of.app,
      build,
      reason: reason.trim(),
      // A key holds only within one scenario, and a name in all.
      pass:
        onlyPass && isPass(subject)
          ? onlyCase || isAmbiguous(of, subject)
            ? subject.key
            : subject.name
          : null,
      scenario: onlyCase ? of.scenario : null,
      device: onlyCase ? of.device : null,
    });
    keepInView(of, subject);
    return 'Regression accepted';
  };
  return (
    <Dialog label="Accept the regression" className="decision" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          decision.mutate(submit, { onSuccess: onClose });
        }}
      >
        <h2>
          Accept {onlyPass ? `the regression of ${subject.name}` : 'every regression'} in build {build}
        </h2>
        <p className="muted">
          It stays on view with your name and reason, and no longer fails the gate. Budgets still hold.
        </p>
        <input
          className="text-field"
          aria-label="Reason"
          placeholder="Why it is intended"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        {isPass(subject) && failing && (
          <label>
            <input type="checkbox" checked={onlyPass} onChange={() => setOnlyPass(!onlyPass)} /> Only this
            pass
          </label>
        )}
        {(of.scenario ?? of.device) !== null && (
          <label>
            <input type="checkbox" checked={onlyCase} onChange={() => setOnlyCase(!onlyCase)} /> Only for{' '}
            {caseName(of, [])}
          </label>
        )}
        {decision.error && (
          <p className="error" role="alert">
            {sentence(decision.error.message)}
          </p>
        )}
        <footer>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={!reason.trim() || decision.isPending}>
            Accept
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

const isAmbiguous = (of: Case, pass: PassChange) =>
  of.passes.some((other) => other.name === pass.name && other.key !== pass.key);

export function Acceptances({ build, of, subject }: AcceptancesProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const decision = useDecision();
  const denial = useDenial('write');
  // The frame's counts have no panel of their own, so they are accepted from any.
  const counts = [...(isPass(subject) ? subject.counts : []), ...of.counts];
  const failing = toneOf(subject) === 'regression' || counts.some(failsGate);
  const accepted = subject.accepted ?? counts.find((count) => count.accepted)?.accepted;
  const withdraw = () => {
    const change = () => withdrawAcceptance(accepted!.id).then(() => 'Acceptance withdrawn');
    decision.mutate(change, { onError: announceFailure });
  };
  useActions([
    {
      group: 'Compare',
      label: 'Accept the regression',
      disabled: !failing || !!denial,
      run: () => setAsking(true),
    },
    { group: 'Compare', label: 'Withdraw the acceptance', disabled: !accepted || !!denial, run: withdraw },
  ]);
  return (
    <>
      {accepted && (
        <div className="decided">
          <p>
            <strong>Accepted</strong> by {accepted.by}, {formatDate(accepted.at)}
            {accepted.pass === null && ', with all of this build’s regressions'}: <q>{accepted.reason}</q>
          </p>
          <button
            className="button small"
            disabled={!!denial || decision.isPending}
            title={denial}
            onClick={withdraw}
          >
            Withdraw
          </button>
        </div>
      )}
      {failing && (
        <div className="decided">
          <p className="muted">Is it intended?</p>
          <button className="button small" disabled={!!denial} title={denial} onClick={() => setAsking(true)}>
            <Icon name="check" /> Accept the regression…
          </button>
        </div>
      )}
      {asking && <AcceptDialog build={build} of={of} subject={subject} onClose={() => setAsking(false)} />}
    </>
  );
}

/** Joins an added pass and a removed one, or parts them again. */
export function Renaming({ of, pass }: { of: Case; pass: PassChange }): ReactNode {
  const decision = useDecision();
  const denial = useDenial('write');
  const [chosen, setChosen] = useState<string | null>(null);
  const renames = useQuery({
    queryKey: ['compare', 'renames', of.app],
    queryFn: ({ signal }) => getRenames(of.app, signal),
    enabled: pass.base_name !== null,
  });
  const declared = renames.data?.find(
    ({ from, to }) =>
      (from === pass.base_name && to === pass.name) || (to === pass.base_name && from === pass.name),
  );
  const others =
    pass.status === 'matched'
      ? []
      : of.passes.filter(({ status }) => ![pass.status, 'matched'].includes(status));
  const other = others.find(({ key }) => key === chosen) ?? others[0];
  const change = async () => {
    if (declared) return withdrawRename(declared.id).then(() => 'Rename withdrawn');
    const [from, to] = pass.status === 'added' ? [other!.name, pass.name] : [pass.name, other!.name];
    await declareRename({ app: of.app, from, to });
    updateComparison({ case: caseKey(of), pass: to });
    return `${from} and ${to} are now one pass`;
  };
  const run = () => decision.mutate(change, { onError: announceFailure });
  const label = declared ? 'Withdraw the rename' : 'Declare the rename';
  useActions([{ group: 'Compare', label, disabled: !(declared ?? other) || !!denial, run }]);
  if (!declared && !other) return null;
  return (
    <div className="decided">
      {declared ? (
        <p>
          <strong>Renamed</strong> by {declared.by}, {formatDate(declared.at)}
        </p>
      ) : (
        <Pick
          label={pass.status === 'added' ? 'Renamed from' : 'Renamed to'}
          value={other!.key}
          options={others.map(({ key, name }) => ({ value: key, text: name }))}
          onChange={setChosen}
        />
      )}
      <button className="button small" disabled={!!denial || decision.isPending} title={denial} onClick={run}>
        {label}
      </button>
    </div>
  );
}
