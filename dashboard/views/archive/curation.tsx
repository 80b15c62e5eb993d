// What a team does to recordings and captures: rename, tag, pin, mark as baseline, delete and restore.
import { useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { send } from '../../client/api';
import { changeEach } from '../../client/archive-api';
import type { RecordingEdit } from '../../client/archive-types';
import { plural, sentence } from '../../client/format';
import type { Recording } from '../../client/types';
import { useDenial } from '../access/session';
import { Icon, type IconName } from '../controls/Icon';
import { Prompt } from '../controls/Prompt';
import { Words, wordsOf } from '../controls/Words';
import { announce, announceFailure } from '../shell/Toast';
import { useLabels, type Kind } from './listing';

const CHANGED_QUERIES = [
  'recordings',
  'recording',
  'captures',
  'capture summary',
  'labels',
  'notes',
  'storage',
];

/** Gives the function that asks again for all that a change to the archive may have outdated. */
export function useRefresh(): () => Promise<void> {
  const queries = useQueryClient();
  return () =>
    queries.invalidateQueries({
      predicate: ({ queryKey }) => CHANGED_QUERIES.includes(queryKey[0] as string),
    });
}

export interface Edit {
  icon: IconName;
  label: string;
  /** Its key in a list. */
  key: string;
  about?: string;
  /** Why it cannot be done. */
  denial?: string;
  run(): void;
}

export interface Curation {
  edits: Edit[];
  dialog: ReactNode;
}

interface Item {
  id: string;
  pinned: boolean;
  baseline?: boolean;
  trashed: string | null;
}

interface PromptProps {
  recordings: Recording[];
  save(edit: RecordingEdit): Promise<unknown>;
  onClose(): void;
}

function Rename({ recordings: [recording], save, onClose }: PromptProps): ReactNode {
  const [name, setName] = useState(recording!.name ?? '');
  return (
    <Prompt
      title="Rename the recording"
      verb="Rename"
      onConfirm={() => save({ name: name.trim() || null })}
      onClose={onClose}
    >
      <input
        className="text-field"
        aria-label="Name"
        placeholder={recording!.app}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <p className="muted">Leave it empty to show the app&apos;s name.</p>
    </Prompt>
  );
}

function Tag({ recordings, save, onClose }: PromptProps): ReactNode {
  const shared = recordings[0]!.tags.filter((tag) => recordings.every(({ tags }) => tags.includes(tag)));
  const [draft, setDraft] = useState([...shared, '']);
  const known = useLabels('')?.tag.map(({ value }) => value) ?? [];
  const tags = wordsOf(draft);
  const edit = {
    add_tags: tags.filter((tag) => !shared.includes(tag)),
    remove_tags: shared.filter((tag) => !tags.includes(tag)),
  };
  return (
    <Prompt
      title={`Tag ${plural(recordings.length, 'recording')}`}
      verb="Save"
      onConfirm={() => save(edit)}
      onClose={onClose}
    >
      <Words label="Tags" placeholder="Add a tag" suggestions={known} draft={draft} onChange={setDraft} />
      <p className="muted">
        Put a comma between tags.{' '}
        {recordings.length > 1 && 'A tag that only some of them have stays as it is.'}
      </p>
    </Prompt>
  );
}

/** `onGone` is told of those that went to the trash or came out of it. */
export function useCuration(kind: Kind, items: Item[], onGone?: (ids: string[]) => void): Curation {
  const refresh = useRefresh();
  const denial = useDenial('write');
  const [asking, setAsking] = useState<{ Ask: typeof Rename; recordings: Recording[] } | null>(null);
  const ids = items.map(({ id }) => id);

  const each = async (some: string[], change: (route: string) => Promise<unknown>) => {
    const outcome = await changeEach(some, (id) => change(`${kind}s/${id}`));
    await refresh();
    return outcome;
  };
  /** Tells how it went. `undo` is for those that it was done to. */
  const act = async (
    some: string[],
    done: string,
    change: (route: string) => Promise<unknown>,
    undo?: (ids: string[]) => void,
  ) => {
    const { done: changed, failure } = await each(some, change);
    const left = failure && ` ${some.length - changed.length} could not be: ${sentence(failure.message)}`;
    if (failure && changed.length === 0) announceFailure(failure);
    else
      announce(
        `${plural(changed.length, kind)} ${done}${left ? `.${left}` : ''}`,
        undo && (() => undo(changed)),
      );
    return changed;
  };
  const restore = (some: string[]) => act(some, 'restored', (route) => send('POST', `${route}/restore`));
  // Comparisons and CI lose a baseline as soon as it is in the trash.
  const baselines = items.filter((item) => item.baseline).length;
  const moved = `moved to the trash${baselines ? `, including ${plural(baselines, 'baseline')}` : ''}`;
  const remove = () => act(ids, moved, (route) => send('DELETE', route), restore);
  const patch = (done: string, edit: RecordingEdit) => () =>
    void act(ids, done, (route) => send('PATCH', route, edit));

  const pinned = items.length > 0 && items.every((item) => item.pinned);
  const pin: Edit = {
    icon: 'pin',
    label: pinned ? 'Unpin' : 'Pin',
    key: 'P',
    about: 'What is pinned never expires',
    run: patch(pinned ? 'unpinned' : 'pinned', { pinned: !pinned }),
  };
  let edits: Edit[] = [pin];
  if (kind === 'recording') {
    const recordings = items as Recording[];
    const baseline = items.length > 0 && recordings.every((recording) => recording.baseline);
    edits = [
      {
        icon: 'edit',
        label: 'Rename',
        key: 'R',
        denial: items.length > 1 ? 'Select one recording to rename it.' : undefined,
        run: () => setAsking({ Ask: Rename, recordings }),
      },
      { icon: 'tag', label: 'Tag', key: 'G', run: () => setAsking({ Ask: Tag, recordings }) },
      pin,
      {
        icon: 'flag',
        label: baseline ? 'Unmark as baseline' : 'Mark as baseline',
        key: 'B',
        about: 'Other builds are compared with the baseline, which never expires',
        run: patch(baseline ? 'no longer marked as baseline' : 'marked as baseline', { baseline: !baseline }),
      },
    ];
  }
  edits.push({
    icon: 'trash',
    label: 'Delete',
    key: 'Delete',
    about: 'It can be restored from the trash',
    run: () => void remove().then(onGone),
  });
  if (items.length > 0 && items.every((item) => item.trashed))
    edits = [{ icon: 'reset', label: 'Restore', key: 'U', run: () => void restore(ids).then(onGone) }];

  const save = async (edit: RecordingEdit) => {
    const { failure } = await each(
      asking!.recordings.map(({ id }) => id),
      (route) => send('PATCH', route, edit),
    );
    if (failure) throw failure;
  };
  return {
    edits: edits.map((edit) => ({ ...edit, denial: denial ?? edit.denial })),
    dialog: asking && (
      <asking.Ask recordings={asking.recordings} save={save} onClose={() => setAsking(null)} />
    ),
  };
}

/** What the team has marked an item with. */
export function Marks({ item }: { item: { pinned: boolean; baseline?: boolean } }): ReactNode {
  return (
    <>
      {item.baseline && (
        <span
          className="badge marked"
          role="img"
          aria-label="Baseline"
          title="Baseline: other builds are compared with it"
        >
          <Icon name="flag" /> <span className="wide-only">Baseline</span>
        </span>
      )}
      {item.pinned && (
        <span className="marked" role="img" aria-label="Pinned" title="Pinned: it never expires">
          <Icon name="pin" />
        </span>
      )}
    </>
  );
}
