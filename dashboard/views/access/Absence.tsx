// Why a link may lead to nothing. The server tells a token that is limited to some apps nothing of the others.
import type { ReactNode } from 'react';
import { Refusal } from '../../client/api';
import { useSession } from './session';

export function Absence({ error }: { error: Error }): ReactNode {
  const { apps } = useSession();
  if (!(error instanceof Refusal) || apps.length === 0) return null;
  return <p>It may be another app&apos;s: your token sees only {apps.join(', ')}.</p>;
}
