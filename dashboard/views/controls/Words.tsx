// A field for several short texts, such as tags. A comma ends one, and each can be taken out again.
import { useId, type ReactNode } from 'react';
import { Icon } from './Icon';

/** The last is the one being typed. */
export type Draft = string[];

export const wordsOf = (draft: Draft): string[] => [
  ...new Set(draft.map((word) => word.trim()).filter(Boolean)),
];

interface WordsProps {
  label: string;
  placeholder: string;
  suggestions: string[];
  draft: Draft;
  onChange(draft: Draft): void;
}

export function Words({ label, placeholder, suggestions, draft, onChange }: WordsProps): ReactNode {
  const id = useId();
  const [ended, typing = ''] = [wordsOf(draft.slice(0, -1)), draft.at(-1)];
  return (
    <div className="words text-field">
      {ended.map((word) => (
        <span key={word} className="tag">
          <span className="clip">{word}</span>
          <button
            type="button"
            aria-label={`Remove ${word}`}
            onClick={() => onChange([...ended.filter((other) => other !== word), typing])}
          >
            <Icon name="close" />
          </button>
        </span>
      ))}
      <input
        aria-label={label}
        placeholder={placeholder}
        list={id}
        spellCheck={false}
        value={typing}
        onChange={({ target: { value } }) =>
          onChange([...ended, ...(suggestions.includes(value) ? [value] : value.split(','))])
        }
      />
      <datalist id={id}>
        {suggestions.map((word) => ended.includes(word) || <option key={word} value={word} />)}
      </datalist>
    </div>
  );
}
