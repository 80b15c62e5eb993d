// What the page offers until both sides are chosen: the comparisons most likely to be wanted.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { searchRecordings } from '../../client/archive-api';
import { compareAddress, type Asked } from '../../client/compare-address';
import { runCommand } from '../../client/compare-api';
import { sentence } from '../../client/format';
import { Command, Message, Progress } from '../controls/Message';
import { useLabels } from './place';

const BRANCHES_OFFERED = 2;

export function Suggestions({ asked }: { asked: Asked }): ReactNode {
  const apps = useLabels(null);
  const app = asked.app ?? apps.data?.app[0]?.value ?? null;
  const labels = useLabels(app);
  const recent = useQuery({
    queryKey: ['compare-suggestions', app],
    queryFn: ({ signal }) =>
      Promise.all([
        searchRecordings({ app: app ?? undefined, limit: 2 }, signal),
        searchRecordings({ app: app ?? undefined, baseline: 1, limit: 1 }, signal),
      ]),
  });
  const error = apps.error ?? labels.error ?? recent.error;
  if (error) return <Message title="The archive could not be read">{sentence(error.message)}</Message>;
  if (!labels.data || !recent.data) return <Progress label="Loading the builds" />;

  const [[newest, earlier], [baseline]] = [recent.data[0].rows, recent.data[1].rows];
  const builds = labels.data.build.map(({ value }) => `build:${value}`);
  const head = asked.head ?? builds.find((build) => build !== asked.base) ?? newest?.id;
  const bases: [base: string | undefined, about: string][] = asked.base
    ? [[asked.base, 'The newest build']]
    : [
        [builds[builds.indexOf(head ?? '') + 1], 'Against the build recorded before it'],
        [baseline && 'baseline', 'Against the marked baseline'],
        ...labels.data.branch
          .toSorted((a, b) => b.recordings - a.recordings)
          .slice(0, builds.length > 1 ? BRANCHES_OFFERED : 0)
          .map(({ value }): [string, string] => [`branch:${value}`, 'Against that branch’s newest build']),
      ];
  const offers = [
    ...bases.map(([base, about]) => ({ base, head, about })),
    ...(asked.base || asked.head
      ? []
      : [{ base: earlier?.id, head: newest?.id, about: 'The two newest recordings' }]),
  ].filter((offer) => offer.base && offer.head && offer.base !== offer.head);

  return (
    <Message
      title={
        asked.head ? 'Choose the base' : asked.base ? 'Choose the head' : 'Which pass made this build slower?'
      }
    >
      <p>
        The base is the build to measure against, and the head is the one in question. Choose them above
        {offers.length > 0 ? `, or start from one of these for ${app}.` : '.'}
      </p>
      <ul className="suggestions" aria-label="Suggestions">
        {offers.map(({ base, head, about }) => (
          <li key={`${base} ${head}`}>
            <Link href={formatAddress(compareAddress({ ...asked, app, base, head }))}>
              <span className="clip">
                {base} → {head}
              </span>
              <small>{about}</small>
            </Link>
          </li>
        ))}
      </ul>
      <p>To add a build, record it three times or more, so that a change can be told from noise:</p>
      <Command
        text={runCommand({ app: app ?? undefined, build: 'NAME' }, ['--frames', 300, '--repeat', 3])}
      />
    </Message>
  );
}
