// Dark or light: the user's choice if there is one, and otherwise the system's.
import { recall, remember } from '../../client/preferences';

const systemIsLight = matchMedia('(prefers-color-scheme: light)');
const root = document.documentElement;

/** Also follows a choice made in another window, such as the one that a scope popped out of. */
export function followTheme(): void {
  const apply = () => (root.dataset.theme = recall('theme') ?? (systemIsLight.matches ? 'light' : 'dark'));
  apply();
  systemIsLight.addEventListener('change', apply);
  window.addEventListener('storage', (event) => event.key?.endsWith('theme') && apply());
}

export function switchTheme(): void {
  root.dataset.theme = root.dataset.theme === 'light' ? 'dark' : 'light';
  remember('theme', root.dataset.theme);
}
