// Shows the dashboard only to someone who may read, and a page to sign in on to anyone else.
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { get, send, sessionDoubted } from '../../client/api';
import type { Session } from '../../client/archive-types';
import { currentPath, serverUrl } from '../../client/base';
import { readPhoneLink } from '../../client/connect';
import { sentence } from '../../client/format';
import { Command, Message, Progress } from '../controls/Message';
import logo from '../shell/logo.svg';
import { useTitle } from '../shell/navigation';
import { ScannedPage } from './DeviceSnippets';
import { SessionContext } from './session';

const SESSION_KEY = ['session'];

function SignIn({ session, ended }: { session: Session; ended: boolean }): ReactNode {
  const queries = useQueryClient();
  const [token, setToken] = useState('');
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => send<Session>('POST', 'session', { token: token.trim() }),
    onSuccess: (signedIn) => {
      // Another token may see other apps.
      queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
      queries.setQueryData(SESSION_KEY, signedIn);
    },
  });
  useTitle('Sign in');
  return (
    <main className="sign-in">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <h1>
          <img src={logo} alt="" width={24} height={24} /> Sign in to Framescope
        </h1>
        {session.by !== null ? (
          <p className="trouble" role="alert">
            “{session.name}” may not read this archive. Sign in with a token that has the read role.
          </p>
        ) : (
          ended && <p className="trouble">Your session has ended: it expired, or its token was revoked.</p>
        )}
        <label>
          Token
          <input
            className="text-field"
            type="password"
            autoComplete="current-password"
            autoFocus
            required
            value={token}
            onChange={({ target }) => setToken(target.value)}
          />
        </label>
        {error && (
          <p className="error" role="alert">
            {sentence(error.message)}
          </p>
        )}
        <button className="button primary" disabled={isPending}>
          Sign in
        </button>
        {!isSecureContext && (
          <p className="muted">This connection is not encrypted: others on the network can read the token.</p>
        )}
        <h2>No token?</h2>
        <p className="muted">
          Ask an admin for one. The server printed the first admin token when it first started. If that is
          lost, run this on its machine:
        </p>
        <Command text="framescope token create NAME --role admin --data DIR" />
      </form>
    </main>
  );
}

/** The address stays as it is, so signing in lands on the link that was opened. */
export function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: SESSION_KEY,
    queryFn: ({ signal }) => get<Session>('session', {}, signal),
    // Signing in or out in another tab holds here too.
    refetchOnWindowFocus: true,
  });
  const admitted = useRef(false);
  useEffect(() => sessionDoubted.subscribe(() => void refetch({ cancelRefetch: false })), [refetch]);

  const scanned = currentPath() === '/connect' && readPhoneLink(serverUrl(), location.hash);
  if (scanned && scanned.token) return <ScannedPage settings={scanned} />;
  if (!data) {
    return error ? (
      <Message title="The server would not say who you are">
        <p>{sentence(error.message)}</p>
      </Message>
    ) : (
      <Progress label="Loading the dashboard" />
    );
  }
  if (!data.roles.includes('read')) return <SignIn session={data} ended={admitted.current} />;
  admitted.current = true;
  return <SessionContext value={data}>{children}</SessionContext>;
}
