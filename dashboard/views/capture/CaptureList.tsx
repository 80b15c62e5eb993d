// The list of every capture in the archive, taken here or opened from a file.
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { CaptureListAddress } from '../../client/address';
import { getCaptures } from '../../client/capture-api';
import { CAPTURE_EXTENSION } from '../../client/capture-file';
import { formatCount, plural, sentence } from '../../client/format';
import { matches } from '../../client/search';
import { Filter } from '../controls/Filter';
import { Command, Message, Progress } from '../controls/Message';
import { ListHeading } from '../recordings/ListHeading';
import { usePaged } from '../recordings/paging';
import { useActions } from '../shell/actions';
import { go, useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { CaptureTable } from './CaptureTable';
import { OpenButton } from './FileOpener';

export function CaptureList({ address }: { address: CaptureListAddress }): ReactNode {
  const {
    rows: all,
    error,
    hasNextPage,
    loadMore,
  } = usePaged('captures', (offset, limit, signal) => getCaptures({ offset, limit }, signal));
  const field = useRef<HTMLInputElement>(null);
  const rows = (all ?? []).filter(({ id, recording, app, build, device }) =>
    matches(address.filter, [id, recording, app, build, device]),
  );

  useTitle('Captures');
  useEffect(() => void (rows.length === 0 && loadMore?.()));
  useActions([{ group: 'Capture', label: 'Filter', keys: ['/'], run: () => field.current?.select() }]);

  let content: ReactNode = <CaptureTable captures={rows} mixed onEndReached={loadMore} />;
  if (!all) {
    content = error ? (
      <Message title="The captures could not be listed">
        <p>{sentence(error.message)}</p>
      </Message>
    ) : (
      <Progress label="Loading the captures" />
    );
  } else if (all.length === 0) {
    content = (
      <Message title="No captures yet">
        <p>
          A capture keeps one frame whole, to step through draw by draw. Press Capture on a live recording, or
          run:
        </p>
        <Command text={`framescope run --server ${location.origin} --capture-frame 10 -- glxgears`} />
        <p>
          To open a <code>{CAPTURE_EXTENSION}</code> file, drop it anywhere on this page.
        </p>
      </Message>
    );
  } else if (rows.length === 0) {
    content = (
      <Message title={hasNextPage ? 'Searching older captures…' : 'No capture matches'}>
        <Link href="/captures">Show them all</Link>
      </Message>
    );
  }

  return (
    <>
      <TopBar />
      <main className="recordings panel">
        <div className="toolbar">
          <ListHeading current="Captures" />
          {all && (
            <span className="muted">
              {hasNextPage ? `${formatCount(rows.length)} so far` : plural(rows.length, 'capture')}
            </span>
          )}
          <span className="spacer" />
          <Filter
            ref={field}
            label="Filter the captures"
            placeholder="Filter by app, build, device…"
            value={address.filter}
            onChange={(filter) => go({ ...address, filter }, address.filter !== '')}
          />
          <OpenButton />
        </div>
        {content}
      </main>
    </>
  );
}
