// The command palette: every action on offer, with its key.
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { matches } from '../../client/search';
import { Dialog, Keys } from '../controls/Dialog';
import { currentActions, type Action } from './actions';

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [query, setQuery] = useState('');
  const [chosen, setChosen] = useState(0);
  const list = useRef<HTMLUListElement>(null);
  const found = currentActions()
    .filter((action) => matches(query, [action.group, action.label]))
    .sort((a, b) => (query ? Number(!!a.disabled) - Number(!!b.disabled) : 0));

  useEffect(() => {
    list.current?.children[chosen]?.scrollIntoView({ block: 'nearest' });
  }, [chosen, query]);

  const run = (action: Action | undefined) => {
    if (!action || action.disabled) return;
    // Closed first, so that an action can move the focus or open another dialog.
    list.current?.closest('dialog')?.close();
    onClose();
    currentActions()
      .find(({ group, label }) => group === action.group && label === action.label)
      ?.run();
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setChosen((chosen + step + found.length) % Math.max(1, found.length));
    else if (event.key === 'Enter') run(found[chosen]);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog label="Command palette" className="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Command"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={`command-${chosen}`}
        placeholder="Type a command"
        spellCheck={false}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setChosen(0);
        }}
        onKeyDown={press}
      />
      <ul id="commands" role="listbox" aria-label="Commands" ref={list}>
        {found.map((action, index) => (
          <li
            key={index}
            id={`command-${index}`}
            role="option"
            aria-selected={index === chosen}
            aria-disabled={action.disabled}
            onPointerMove={() => setChosen(index)}
            onClick={() => run(action)}
          >
            <span className="muted">{action.group}</span>
            <span className="clip">{action.label}</span>
            <Keys keys={action.keys} />
          </li>
        ))}
      </ul>
      {found.length === 0 && <p className="muted">No command matches.</p>}
    </Dialog>
  );
}
