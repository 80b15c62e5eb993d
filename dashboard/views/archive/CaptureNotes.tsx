// The notes under the capture viewer's details: the chosen draw's, or with none chosen all of the capture's.
import { useState, type ReactNode } from 'react';
import type { Note } from '../../client/archive-types';
import { plural } from '../../client/format';
import { useDenial } from '../access/session';
import { DrawLink, ViewLink } from '../capture/links';
import { useCapture } from '../capture/viewer';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { NoteForm, NoteList, useNotes } from './notes';

export function CaptureNotes(): ReactNode {
  const { model, state, draw } = useCapture();
  const chosen = state.draw === null ? null : draw;
  const owner = `captures/${model.id}`;
  const { notes = [] } = useNotes(owner);
  const denial = useDenial('write');
  /** A note stays on the draw that it was begun on, wherever the view goes meanwhile. */
  const [writing, setWriting] = useState<{ step: number | null } | null>(null);
  const write = () => setWriting({ step: chosen });
  useActions([
    { group: 'Archive', label: 'Leave a note', keys: ['Shift+L'], disabled: !!denial, run: write },
  ]);

  const stepOf = (note: Note) => (note.pass === null ? null : model.firstDraw(note.pass) + (note.draw ?? 0));
  const placeOf = (step: number | null) =>
    step === null ? {} : { pass: model.passOf(step), draw: step - model.firstDraw(model.passOf(step)) };
  const shown = notes.filter((note) => chosen === null || stepOf(note) === chosen);
  return (
    <section className="capture-notes" aria-label="The team's notes on this capture">
      <NoteList
        notes={shown}
        place={(note) => chosen === null && note.pass !== null && <DrawLink draw={stepOf(note)!} />}
      />
      {writing ? (
        <NoteForm
          owner={owner}
          place={placeOf(writing.step)}
          on={writing.step === null ? 'this capture' : model.drawName(writing.step)}
          autoFocus
          onDone={() => setWriting(null)}
        >
          <button type="button" className="button" onClick={() => setWriting(null)}>
            Cancel
          </button>
        </NoteForm>
      ) : (
        <footer>
          <button
            className="button quiet small"
            title={denial ?? 'Shift+L'}
            disabled={!!denial}
            onClick={write}
          >
            <Icon name="note" /> Leave a note on this {chosen === null ? 'capture' : 'draw'}
          </button>
          {notes.length > shown.length && (
            <ViewLink to={{ draw: null }}>{plural(notes.length - shown.length, 'note')} elsewhere</ViewLink>
          )}
        </footer>
      )}
    </section>
  );
}
