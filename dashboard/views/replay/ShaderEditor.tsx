// Edits a shader. Applying compiles it first: errors show at their lines, and the picture keeps the last that compiled.
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, keymap, type DecorationSet } from '@codemirror/view';
import { useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore, type ReactNode } from 'react';
import { sentence } from '../../client/format';
import type { CompileError } from '../../replay/backend';
import { shaderEdit, withShader } from '../../replay/editing';
import { useViewer } from '../capture/viewer';
import { codeExtensions } from '../draw/shader-editor';
import { MODIFIER } from '../shell/actions';
import { announce } from '../shell/Toast';
import { replaying, useReplay } from './queries';
import { draftKey } from './replayer';
import { useAbsence } from './ReplayNotes';

const showErrors = StateEffect.define<{ line: number; message: string }[]>();

/** They stay with their lines while the text is changed. */
const errorLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, { changes, effects, newDoc }) {
    const errors = effects.find((effect) => effect.is(showErrors))?.value as CompileError[] | undefined;
    if (!errors) return lines.map(changes);
    const marks = [...new Set(errors.map(({ line }) => line!))].map((line) => {
      const message = errors.flatMap((error) => (error.line === line ? error.message : [])).join('\n');
      const { from } = newDoc.line(Math.max(1, Math.min(newDoc.lines, line)));
      return Decoration.line({ class: 'code-error', attributes: { 'data-error': message } }).range(from);
    });
    return Decoration.set(marks, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

interface ShaderEditorProps {
  draw: number;
  /** An index into the program's shaders. */
  shader: number;
  /** As it was captured. */
  original: string;
  onView(view: EditorView | null): void;
  view: EditorView | null;
}

export function ShaderEditor({ draw, shader, original, view, onView }: ShaderEditorProps): ReactNode {
  const viewer = useViewer();
  const { model, replayer } = viewer;
  const { ready, edits, status } = useReplay();
  const absence = useAbsence();
  const { program } = model.frame.draws[draw]!;
  const { shaders } = model.item('programs', program)!;
  const { language = '' } = shaders[shader]!;
  const key = draftKey(program, shader);
  const applied = shaderEdit(edits, program, shader)?.source ?? original;
  const text = useSyncExternalStore(replayer.changed.subscribe, () => replayer.drafts.get(key)) ?? applied;
  const [errors, setErrors] = useState<CompileError[]>([]);
  const [compiling, setCompiling] = useState(false);
  /** Apply was pressed while replay was starting, or while the last text was compiling. */
  const queued = useRef(false);
  const host = useRef<HTMLDivElement>(null);

  const apply = async () => {
    queued.current = !ready || compiling;
    if (status.is === 'off') viewer.update(replaying(viewer));
    if (!ready || compiling) return;
    const edited = () => withShader(replayer.edits, program, shader, text === original ? null : text);
    replayer.draft(key, text);
    setCompiling(true);
    const found = await ready.session
      .compile(draw, { edits: edited() })
      .catch((error: Error) => [{ shader: null, line: null, message: sentence(error.message) }]);
    setCompiling(false);
    setErrors(found);
    const placed = found.flatMap(({ line, ...error }) =>
      line && error.shader === shader ? { ...error, line } : [],
    );
    view?.dispatch({ effects: showErrors.of(placed) });
    if (placed[0]) goTo(placed[0].line, false);
    if (found.length === 0 && text !== applied && replayer.drafts.has(key)) replayer.edit(edited());
  };
  const goTo = (line: number, focus = true) => {
    const { from } = view!.state.doc.line(Math.min(view!.state.doc.lines, line));
    view!.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { yMargin: 60 }),
    });
    if (focus) view!.focus();
  };
  const latest = useRef({ apply, text });
  useLayoutEffect(() => {
    latest.current = { apply, text };
  });
  useEffect(() => {
    if (queued.current && ready && !compiling) void latest.current.apply();
  }, [ready, compiling]);

  useEffect(() => {
    const editor = new EditorView({
      doc: latest.current.text,
      parent: host.current!,
      extensions: [
        keymap.of([{ key: 'Mod-Enter', run: () => (void latest.current.apply(), true) }]),
        codeExtensions(language, []),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
        errorLines,
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && replayer.draft(key, state.doc.toString()),
        ),
      ],
    });
    onView(editor);
    return () => {
      onView(null);
      editor.destroy();
    };
  }, [language, key, replayer, onView]);

  const close = () => {
    replayer.edit(withShader(replayer.edits, program, shader, null));
    replayer.draft(key, null);
    if (text === original && applied === original) return;
    announce('Reverted', () => {
      replayer.draft(key, text);
      if (applied !== original) replayer.edit(withShader(replayer.edits, program, shader, applied));
    });
  };
  const standing = text !== applied ? 'Not applied yet' : text === original ? 'As captured' : 'Applied';
  return (
    <>
      <div className="toolbar draw-toolbar shader-editing">
        <span className={errors.length && !compiling ? 'error' : 'muted'} role="status">
          {absence ?? (compiling ? 'Compiling…' : errors.length ? 'It does not compile' : standing)}
        </span>
        <span className="cluster">
          <button
            className="button primary"
            disabled={status.is === 'failed'}
            title={`Compile it and draw again (${MODIFIER}+Enter)`}
            onClick={() => void apply()}
          >
            Apply
          </button>
          <button className="button" title="Go back to the captured shader" onClick={close}>
            Revert
          </button>
        </span>
      </div>
      <div ref={host} className="draw-code" />
      {errors.length > 0 && (
        <ul className="compile-errors" role="alert" aria-label="Compile errors">
          {errors.map(({ shader: at, line, message }, index) => (
            <li key={index}>
              {line && at === shader ? (
                <button className="link" onClick={() => goTo(line)}>
                  Line {line}
                </button>
              ) : (
                at !== null && (
                  <b>{[shaders[at]?.stage, line && `line ${line}`].filter(Boolean).join(', ')}</b>
                )
              )}{' '}
              {message}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
