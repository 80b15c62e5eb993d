// The bar across the top of a page.
import { createContext, useContext, type ReactNode } from 'react';
import { Link } from 'wouter';
import { Icon, IconButton } from '../controls/Icon';
import { MODIFIER } from './actions';
import logo from './logo.svg';
import { switchTheme } from './theme';

export type DialogName = 'palette' | 'keys';
export const OpenDialog = createContext<(name: DialogName) => void>(() => {});

export function TopBar({ children }: { children?: ReactNode }): ReactNode {
  const open = useContext(OpenDialog);
  return (
    <header className="top-bar">
      <Link href="/" className="brand" aria-label="Framescope: all recordings">
        <img src={logo} alt="" width={20} height={20} />
        <span className={children ? 'wide-only' : undefined}>Framescope</span>
      </Link>
      <div className="top-bar-page">{children}</div>
      <button className="button quiet" aria-label="Command palette" onClick={() => open('palette')}>
        <Icon name="search" />
        <span className="wide-only">Commands</span>
        <kbd className="wide-only">{MODIFIER} K</kbd>
      </button>
      <span className="wide-only">
        <IconButton icon="help" label="List the keys" shortcut="?" onClick={() => open('keys')} />
      </span>
      <IconButton icon="theme" label="Switch between dark and light" shortcut="T" onClick={switchTheme} />
    </header>
  );
}
