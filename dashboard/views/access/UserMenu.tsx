// Who is signed in, with what they may do, and the way out.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { send } from '../../client/api';
import { Icon } from '../controls/Icon';
import { Menu } from '../controls/Menu';
import { Facts } from '../controls/Tooltip';
import { switchTheme } from '../shell/theme';
import { announceFailure } from '../shell/Toast';
import { useMay, useSession } from './session';

/** The page is loaded afresh, so that nothing of the archive stays in its memory. */
export function signOut(): void {
  send('DELETE', 'session').then(() => location.reload(), announceFailure);
}

export function UserMenu(): ReactNode {
  const { by, name, roles, apps } = useSession();
  const admin = useMay('admin');
  return (
    <Menu
      label={by === 'open' ? 'Access' : `Signed in as ${name}`}
      className="button quiet user-button"
      face={
        <>
          <Icon name="user" />
          {by !== 'open' && <span className="clip roomy-only">{name}</span>}
        </>
      }
    >
      {by === 'open' ? (
        <p className="muted">This server requires no tokens: everyone on its machine may do everything.</p>
      ) : (
        <Facts
          rows={[
            ['Signed in as', by === 'proxy' ? `${name}, by single sign-on` : name],
            ['Roles', roles.join(', ')],
            ['Apps', apps.join(', ') || 'All'],
          ]}
        />
      )}
      <hr />
      {admin && <Link href="/tokens">Tokens and audit log</Link>}
      <button onClick={switchTheme}>Dark or light</button>
      {by === 'cookie' && <button onClick={signOut}>Sign out</button>}
    </Menu>
  );
}
