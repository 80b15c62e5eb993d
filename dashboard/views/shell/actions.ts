// Everything that the user can do, in one list that the keyboard, the palette and the key sheet all read.
import { useEffect, useLayoutEffect, useRef, type RefObject } from 'react';

export interface Action {
  group: string;
  label: string;
  /** As `keyName` spells them. The first is the one shown. */
  keys?: string[];
  /** Keys that are this action's, and no other's, while the graph of this name is pointed at or focused. */
  near?: { graph: string; keys: string[] };
  disabled?: boolean;
  /** Whether holding the key down repeats it. */
  repeats?: boolean;
  run(): void;
}

const GROUP_ORDER = [
  'Frames',
  'Draws',
  'Capture',
  'Scope',
  'Timeline',
  'Events',
  'Flame graph',
  'Picture',
  'Replay',
  'Time plot',
  'Details',
  'Draw',
  'Geometry',
  'Compare',
  'Scopes',
  'Trends',
  'Trend',
  'Diff',
  'Selection',
  'Archive',
  'General',
];
const KEY_NAMES: Record<string, string> = {
  ' ': 'Space',
  ArrowLeft: '←',
  ArrowRight: '→',
  ArrowUp: '↑',
  ArrowDown: '↓',
  Escape: 'Esc',
};
export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

const offered = new Set<RefObject<Action[]>>();

/** Offers actions for as long as the component is on view. */
export function useActions(actions: Action[]): void {
  const latest = useRef(actions);
  useLayoutEffect(() => {
    latest.current = actions;
  });
  useEffect(() => {
    offered.add(latest);
    return () => void offered.delete(latest);
  }, []);
}

export function currentActions(): Action[] {
  return [...offered]
    .flatMap((actions) => actions.current)
    .sort((a, b) => GROUP_ORDER.indexOf(a.group) - GROUP_ORDER.indexOf(b.group));
}

function keyName(event: KeyboardEvent): string {
  const name = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  // Which symbols and digits need Shift, or AltGr, depends on the keyboard's layout.
  const symbol = event.key === name && name.length === 1 && !/[A-Z]/.test(name);
  const altGraph = event.getModifierState('AltGraph');
  return [
    (event.ctrlKey || event.metaKey) && !altGraph && MODIFIER,
    event.altKey && !symbol && 'Alt',
    event.shiftKey && !symbol && 'Shift',
    name,
  ]
    .filter(Boolean)
    .join('+');
}

/** Whether the focused control has its own use for the key. */
function controlTakes(target: Element, key: string): boolean {
  if (key.startsWith(`${MODIFIER}+`) && key !== `${MODIFIER}+Z`) return false;
  if (target.closest('input:not([data-tick]), select, textarea, [contenteditable=true], dialog, [popover]'))
    return true;
  return (key === 'Space' || key === 'Enter') && !!target.closest('button, a, input');
}

export function useKeyboard(): void {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const [key, target] = [keyName(event), event.target as Element];
      if (event.defaultPrevented || controlTakes(target, key)) return;
      const graph = (document.querySelector('[data-graph]:hover') ?? target).getAttribute('data-graph');
      const actions = currentActions().filter((action) => !action.disabled);
      const action =
        actions.find(({ near }) => near?.graph === graph && near.keys.includes(key)) ??
        actions.find(({ keys }) => keys?.includes(key));
      if (!action) return;
      event.preventDefault();
      if (!event.repeat || action.repeats) action.run();
    };
    // A button that kept the focus after a click would take the next Space for itself.
    const click = (event: MouseEvent) => {
      if (event.detail > 0) (event.target as Element).closest('button')?.blur();
    };
    const listening = new AbortController();
    window.addEventListener('keydown', press, { signal: listening.signal });
    window.addEventListener('click', click, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}
