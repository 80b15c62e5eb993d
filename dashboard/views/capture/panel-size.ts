// A panel's size, which the user can drag and the browser remembers.
import { useState } from 'react';
import { recall, remember } from '../../client/preferences';

/** In pixels. `usual` holds until the user chooses one. */
export function usePanelSize(
  name: `capture:${string}`,
  usual: number,
  least: number,
  most: number,
): [number, (size: number) => void] {
  const [chosen, setChosen] = useState(() => Number(recall(name)) || null);
  const confine = (size: number) => Math.round(Math.max(least, Math.min(most, size)));
  const choose = (size: number) => {
    setChosen(confine(size));
    remember(name, String(confine(size)));
  };
  return [confine(chosen ?? usual), choose];
}
