// Signed notes: the list of them, and the form that adds one.
import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { get, send } from '../../client/api';
import type { Note } from '../../client/archive-types';
import { formatDate, sentence } from '../../client/format';
import { useDenial, useMay, useSession } from '../access/session';
import { IconButton } from '../controls/Icon';
import { Prompt } from '../controls/Prompt';
import { MODIFIER } from '../shell/actions';
import { useRefresh } from './curation';

const REFRESH_MS = 15_000;

/** `owner` is the route of a recording or a capture. */
export function useNotes(owner: string): { notes?: Note[]; error: Error | null } {
  const { data, error } = useQuery({
    queryKey: ['notes', owner],
    queryFn: ({ signal }) => get<Note[]>(`${owner}/notes`, {}, signal),
    refetchInterval: REFRESH_MS,
  });
  return { notes: data, error };
}

/** `place` links to what a note is on. */
export function NoteList({ notes, place }: { notes: Note[]; place(note: Note): ReactNode }): ReactNode {
  const [deleting, setDeleting] = useState<Note | null>(null);
  const [refresh, mayWrite] = [useRefresh(), useMay('write')];
  return (
    <>
      <ul className="team-notes" aria-label="The team's notes">
        {notes.map((note) => (
          <li key={note.id} id={`note-${note.id}`}>
            <header>
              <strong className="clip">{note.by}</strong>
              <span className="muted notice">{formatDate(note.at)}</span>
              <span className="clip spacer">{place(note)}</span>
              {note.mine && mayWrite && (
                <IconButton icon="trash" label="Delete the note" onClick={() => setDeleting(note)} />
              )}
            </header>
            <p>{note.text}</p>
          </li>
        ))}
      </ul>
      {deleting && (
        <Prompt
          title="Delete this note?"
          verb="Delete for good"
          final
          onConfirm={() => send('DELETE', `notes/${deleting.id}`).then(refresh)}
          onClose={() => setDeleting(null)}
        >
          <p className="clip">{deleting.text}</p>
        </Prompt>
      )}
    </>
  );
}

interface NoteFormProps {
  owner: string;
  place: Partial<Pick<Note, 'stream' | 'frame' | 'pass' | 'draw'>>;
  /** That place in words, such as "frame 12". */
  on: string;
  autoFocus?: boolean;
  /** A note was added, or Esc was pressed. */
  onDone?(): void;
  /** Goes before the button. */
  children?: ReactNode;
}

export function NoteForm({ owner, place, on, autoFocus, onDone, children }: NoteFormProps): ReactNode {
  const [text, setText] = useState('');
  const [refresh, denial, { name }] = [useRefresh(), useDenial('write'), useSession()];
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => send<Note>('POST', `${owner}/notes`, { text: text.trim(), ...place }),
    onSuccess: async ({ id }) => {
      setText('');
      onDone?.();
      await refresh();
      // It is the last of a list that may be longer than its panel.
      requestAnimationFrame(() =>
        document.getElementById(`note-${id}`)?.scrollIntoView({ block: 'nearest' }),
      );
    },
  });
  if (denial) return <p className="muted note-form">You cannot leave a note. {denial}</p>;
  const ready = text.trim() !== '' && !isPending;
  return (
    <form
      className="note-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (ready) mutate();
      }}
    >
      <textarea
        id="new-note"
        className="text-field"
        aria-label="Note"
        placeholder={`A note on ${on}${name ? `, signed ${name}` : ''}`}
        rows={2}
        autoFocus={autoFocus}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          if (key !== 'Escape') return;
          currentTarget.blur();
          if (text === '') onDone?.();
        }}
      />
      {error && (
        <p className="error" role="alert">
          {sentence(error.message)}
        </p>
      )}
      <footer>
        {children}
        <button className="button primary" title={`${MODIFIER}+Enter`} disabled={!ready}>
          Add the note
        </button>
      </footer>
    </form>
  );
}
