// The admin's page: tokens made, listed and revoked, and the log of who deleted or changed what.
import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import { get, send } from '../../client/api';
import type { TokensAddress } from '../../client/archive-address';
import { getPage, pageQuery } from '../../client/archive-api';
import type { AuditEntry, Token } from '../../client/archive-types';
import { formatDate, sentence } from '../../client/format';
import { useLabels } from '../archive/listing';
import { Choice } from '../controls/Choice';
import { Dialog } from '../controls/Dialog';
import { Filter } from '../controls/Filter';
import { Icon } from '../controls/Icon';
import { Message, Progress, Snippet } from '../controls/Message';
import { Pager } from '../controls/Pager';
import { Prompt } from '../controls/Prompt';
import { Table, type Column } from '../controls/Table';
import { Words, wordsOf } from '../controls/Words';
import { useActions } from '../shell/actions';
import { go, useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { useMay, useSession } from './session';

const BOTH = ' and ';

/** Each key names the roles that it gives. */
const ROLES = {
  ingest: 'Records, and cannot read. For a device.',
  [`ingest${BOTH}read`]: 'Records and compares, and changes nothing. For a CI job.',
  read: 'Sees and compares everything, and changes nothing.',
  write: 'Reads and records. Also captures, renames, tags, leaves notes and deletes.',
  admin: 'Also manages tokens, empties the trash and backs up. It sees every app.',
};

function NewToken({ onMade, onClose }: { onMade(token: Token): void; onClose(): void }): ReactNode {
  const [name, setName] = useState('');
  const [role, setRole] = useState('write');
  const [apps, setApps] = useState(['']);
  const known = useLabels('')?.app.map(({ value }) => value) ?? [];
  const create = () =>
    send<Token>('POST', 'tokens', {
      name: name.trim(),
      roles: role.split(BOTH),
      apps: role === 'admin' ? [] : wordsOf(apps),
    }).then(onMade);
  return (
    <Prompt title="New token" verb="Create" onConfirm={create} onClose={onClose}>
      <input
        className="text-field"
        aria-label="Name"
        placeholder="Who or what it is for. It signs their notes"
        required
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <div role="radiogroup" aria-label="Role">
        {Object.entries(ROLES).map(([one, about]) => (
          <label key={one} className="trigger">
            <input type="radio" name="role" checked={one === role} onChange={() => setRole(one)} />
            <span>
              {one} <small>{about}</small>
            </span>
          </label>
        ))}
      </div>
      {role !== 'admin' && (
        <Words
          label="Apps"
          placeholder="Only these apps. Empty for all"
          suggestions={known}
          draft={apps}
          onChange={setApps}
        />
      )}
    </Prompt>
  );
}

function Secret({ token, onClose }: { token: Token; onClose(): void }): ReactNode {
  return (
    <Dialog label="The new token" className="prompt" insistent onClose={onClose}>
      <div>
        <h2>The token for {token.name}</h2>
        <Snippet what="Token" text={token.secret!} />
        <p className="muted">Copy it now. The server keeps only its hash, so it cannot be shown again.</p>
        <footer>
          <button className="button primary" onClick={onClose}>
            Done
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

const unlisted = (error: Error | null, what: string) =>
  error ? (
    <Message title={`The ${what} could not be listed`}>
      <p>{sentence(error.message)}</p>
    </Message>
  ) : (
    <Progress label={`Loading the ${what}`} />
  );

function Tokens({ heading }: { heading: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const session = useSession();
  const { data, error } = useQuery({
    queryKey: ['tokens'],
    queryFn: ({ signal }) => get<Token[]>('tokens', {}, signal),
  });
  const [creating, setCreating] = useState(false);
  const [made, setMade] = useState<Token | null>(null);
  const [revoking, setRevoking] = useState<Token | null>(null);
  const refresh = () => void queries.invalidateQueries({ queryKey: ['tokens'] });
  useActions([{ group: 'Archive', label: 'Make a token…', keys: ['N'], run: () => setCreating(true) }]);

  const columns: Column<Token>[] = [
    { title: 'Name', width: 130, grow: 2, cell: ({ name }) => name },
    { title: 'Roles', width: 80, grow: 1, cell: ({ roles }) => roles.join(', ') },
    {
      title: 'State',
      head: '',
      width: 100,
      cell: (token) =>
        token.revoked ? (
          <span className="badge" title={formatDate(token.revoked)}>
            Revoked
          </span>
        ) : (
          <button
            className="button small"
            aria-label={`Revoke ${token.name}`}
            onClick={() => setRevoking(token)}
          >
            Revoke
          </button>
        ),
    },
    { title: 'Apps', width: 100, grow: 2, cell: ({ apps }) => apps.join(', ') || 'All' },
    { title: 'Created', width: 148, cell: ({ created }) => formatDate(created) },
    { title: 'By', width: 100, grow: 1, cell: ({ created_by }) => created_by },
    {
      title: 'Last used',
      about: 'To the hour',
      width: 148,
      cell: ({ used }) => (used ? formatDate(used).slice(0, -3) : 'Never'),
    },
    { title: 'Id', width: 150, cell: ({ id }) => <code>{id}</code> },
  ];
  const tokens = data && [...data].sort((a, b) => Number(!!a.revoked) - Number(!!b.revoked));
  return (
    <>
      <div className="toolbar">
        {heading}
        <button className="button primary" title="N" onClick={() => setCreating(true)}>
          <Icon name="plus" /> New token
        </button>
      </div>
      {session.by === 'open' && (
        <p className="scope-notice">
          <Icon name="info" /> This server listens only on its own machine, and asks for no token. Tokens made
          here take effect once it serves a team.
        </p>
      )}
      {!tokens ? (
        unlisted(error, 'tokens')
      ) : tokens.length > 0 ? (
        <Table label="Tokens" rows={tokens} columns={columns} rowHeight={34} />
      ) : (
        <Message title="No tokens yet">
          <p>
            Press New token to make one for each person, device and CI job, so that each can be revoked alone.
          </p>
        </Message>
      )}
      {creating && (
        <NewToken
          onMade={(token) => {
            setMade(token);
            refresh();
          }}
          onClose={() => setCreating(false)}
        />
      )}
      {made && !creating && <Secret token={made} onClose={() => setMade(null)} />}
      {revoking && (
        <Prompt
          title={`Revoke ${revoking.name}?`}
          verb="Revoke"
          final
          onConfirm={() => send('DELETE', `tokens/${revoking.id}`).then(refresh)}
          onClose={() => setRevoking(null)}
        >
          <p>Whoever uses it is cut off at once, in mid-recording too. This cannot be undone.</p>
          {session.by === 'cookie' && revoking.name === session.name && (
            <p className="trouble">You signed in with it, so this signs you out.</p>
          )}
        </Prompt>
      )}
    </>
  );
}

const AUDIT: Column<AuditEntry>[] = [
  { title: 'When', width: 148, cell: ({ at }) => formatDate(at) },
  { title: 'Who', width: 100, grow: 1, cell: ({ who }) => who },
  { title: 'Action', width: 180, grow: 1, cell: ({ action }) => action },
  { title: 'Subject', width: 160, grow: 2, cell: ({ subject }) => subject },
  { title: 'Detail', width: 200, grow: 4, cell: ({ detail }) => detail },
];

function Audit({ heading, address }: { heading: ReactNode; address: TokensAddress }): ReactNode {
  const { filter, hideRetention, pageNumber } = address;
  const field = useRef<HTMLInputElement>(null);
  useActions([{ group: 'Archive', label: 'Search', keys: ['/'], run: () => field.current?.select() }]);
  const query = {
    ...pageQuery(pageNumber),
    q: filter.trim() || undefined,
    retention: hideRetention ? 0 : undefined,
  };
  const { data: page, error } = useQuery({
    queryKey: ['audit', query],
    queryFn: ({ signal }) => getPage<AuditEntry>('audit', query, signal),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <div className="toolbar">
        {heading}
        <Filter
          ref={field}
          label="Search the audit log"
          placeholder="Search names, actions, ids…"
          value={filter}
          onChange={(typed) => go({ ...address, filter: typed, pageNumber: 1 }, filter !== '')}
        />
        <button
          className="button"
          title="Leave out what expired"
          aria-pressed={hideRetention}
          onClick={() => go({ ...address, hideRetention: !hideRetention, pageNumber: 1 })}
        >
          Hide retention
        </button>
        {page && (
          <Pager
            pageNumber={address.pageNumber}
            page={page}
            onTurn={(turned) => go({ ...address, pageNumber: turned })}
          />
        )}
      </div>
      {!page ? (
        unlisted(error, 'entries')
      ) : page.rows.length > 0 ? (
        <Table key={address.pageNumber} label="Audit log" rows={page.rows} columns={AUDIT} rowHeight={28} />
      ) : (
        <Message
          title={
            pageNumber > 1
              ? 'The log ends before this page'
              : filter || hideRetention
                ? 'No entry matches'
                : 'Nothing is logged yet'
          }
        >
          <p>Deletions and changes to tokens are listed here, with who made them.</p>
        </Message>
      )}
    </>
  );
}

export default function TokensPage({ address }: { address: TokensAddress }): ReactNode {
  const admin = useMay('admin');
  useTitle(address.tab === 'audit' ? 'Audit log' : 'Tokens');
  const heading = (
    <>
      <h1>Access</h1>
      <Choice<TokensAddress['tab']>
        label="View"
        value={address.tab}
        options={[
          { value: 'tokens', text: 'Tokens' },
          { value: 'audit', text: 'Audit log' },
        ]}
        onChange={(tab) => go({ ...address, tab, pageNumber: 1 })}
      />
      <span className="spacer" />
    </>
  );
  return (
    <>
      <TopBar />
      <main className="recordings panel">
        {!admin ? (
          <Message title="Only an admin can see the tokens">
            <p>Ask an admin of this server for the token that you need.</p>
          </Message>
        ) : address.tab === 'audit' ? (
          <Audit heading={heading} address={address} />
        ) : (
          <Tokens heading={heading} />
        )}
      </main>
    </>
  );
}
