// The bar across the top of a page: the way to every section, the page's own heading, and who is signed in.
import { createContext, useContext, type ReactNode } from 'react';
import { Link } from 'wouter';
import { UserMenu } from '../access/UserMenu';
import { Icon, IconButton } from '../controls/Icon';
import { Menu } from '../controls/Menu';
import { MODIFIER } from './actions';
import logo from './logo.svg';
import { useAddress } from './navigation';
import { SECTIONS } from './sections';
import { switchTheme } from './theme';

export type DialogName = 'palette' | 'keys';
export const OpenDialog = createContext<(name: DialogName) => void>(() => {});

/** A page's own heading takes the room of the sections, which then fold into a menu, as on a phone. */
export function TopBar({ children }: { children?: ReactNode }): ReactNode {
  const open = useContext(OpenDialog);
  const page = useAddress()?.page;
  const links = SECTIONS.map((section) => (
    <Link key={section.path} href={section.path} aria-current={section.page === page ? 'page' : undefined}>
      {section.name}
    </Link>
  ));
  return (
    <header className={children ? 'top-bar headed' : 'top-bar'}>
      <Link href="/" className="brand" aria-label="Framescope: all recordings">
        <img src={logo} alt="" width={20} height={20} />
        <span className={children ? 'wide-only' : undefined}>Framescope</span>
      </Link>
      <Menu label="Sections" className="button quiet square sections-button" face={<Icon name="menu" />}>
        {links}
      </Menu>
      <div className="top-bar-page">
        {children || (
          <nav className="sections" aria-label="Sections">
            {links}
          </nav>
        )}
      </div>
      <button className="button quiet" aria-label="Command palette" onClick={() => open('palette')}>
        <Icon name="search" />
        <span className="roomy-only">Commands</span>
        <kbd className="roomy-only">{MODIFIER} K</kbd>
      </button>
      <span className="wide-only">
        <IconButton icon="help" label="List the keys" shortcut="?" onClick={() => open('keys')} />
        <IconButton icon="theme" label="Switch between dark and light" shortcut="T" onClick={switchTheme} />
      </span>
      <UserMenu />
    </header>
  );
}
