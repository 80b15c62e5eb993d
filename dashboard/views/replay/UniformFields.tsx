// A uniform's numbers as fields. A changed one is drawn with at once, for this step alone.
import { createContext, useState, type ReactNode } from 'react';
import { formatComponent, readComponent } from '../../client/components';
import { componentOffset, uniformName, type Columns, type Uniform } from '../../client/uniforms';
import { encodeComponent, uniformEdit, withUniform, type UniformPlace } from '../../replay/editing';
import { useViewer } from '../capture/viewer';
import { useReplay } from './queries';

export type EditedBlock = Omit<UniformPlace, 'offset'>;

/** Within it, a block's uniforms can be edited. */
export const EditedBlockContext = createContext<EditedBlock | null>(null);

interface FieldProps {
  uniform: Uniform;
  place: UniformPlace;
  label: string;
  captured: number;
}

function Field({ uniform: { field }, place, label, captured }: FieldProps): ReactNode {
  const { replayer } = useViewer();
  const edit = uniformEdit(useReplay().edits, place);
  const [draft, setDraft] = useState<string | null>(null);
  const textOf = (bytes: Uint8Array) =>
    formatComponent(readComponent(new DataView(bytes.buffer), 0, field.component), field.component);
  const original = formatComponent(captured, field.component);
  const text = edit ? textOf(edit.bytes) : original;
  const take = (input: HTMLInputElement) => {
    const bytes = encodeComponent(input.value.trim() || original, field.component);
    input.setCustomValidity(typeof bytes === 'string' ? bytes : '');
    if (typeof bytes === 'string') return false;
    if (textOf(bytes) !== text)
      replayer.edit(withUniform(replayer.edits, place, textOf(bytes) === original ? null : bytes));
    setDraft(null);
    return true;
  };
  return (
    <input
      aria-label={label}
      title={edit && `Captured as ${original}. Empty the field to go back to that`}
      data-edited={!!edit || undefined}
      spellCheck={false}
      value={draft ?? text}
      onFocus={({ target }) => target.select()}
      onChange={({ target }) => {
        target.setCustomValidity('');
        setDraft(target.value);
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (key === 'Enter' && !take(currentTarget)) currentTarget.reportValidity();
        if (key === 'Escape') setDraft(null);
      }}
      onBlur={({ target }) => draft !== null && take(target)}
    />
  );
}

interface UniformFieldsProps {
  block: EditedBlock;
  uniform: Uniform;
  element: number;
  columns: Columns;
}

export function UniformFields({ block, uniform, element, columns }: UniformFieldsProps): ReactNode {
  const { field } = uniform;
  const matrix = field.columns > 1;
  const name = uniformName(field) + (field.count === 1 ? '' : `[${element}]`);
  return (
    <span
      key={block.step}
      className="uniform-fields"
      style={{ gridTemplateColumns: `repeat(${matrix ? field.columns : field.rows}, minmax(0, 11ch))` }}
    >
      {columns[0]?.flatMap((_, row) =>
        columns.map((values, column) => (
          <Field
            key={`${row} ${column}`}
            uniform={uniform}
            place={{ ...block, offset: componentOffset(uniform, element, column, row) }}
            label={matrix ? `${name}[${column}][${row}]` : field.rows > 1 ? `${name}.${'xyzw'[row]}` : name}
            captured={values[row]!}
          />
        )),
      )}
    </span>
  );
}
