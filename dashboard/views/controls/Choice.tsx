// A row of buttons of which one is chosen.
import type { ReactNode } from 'react';

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; text: string; title?: string; disabled?: boolean }[];
  disabled?: boolean;
  onChange(value: Value): void;
}

export function Choice<Value>({ label, value, options, disabled, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.text}
          type="button"
          title={option.title}
          disabled={disabled || option.disabled}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.text}
        </button>
      ))}
    </div>
  );
}
