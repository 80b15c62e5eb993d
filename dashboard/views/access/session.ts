// Who is using the dashboard, and what their roles let them do.
import { createContext, useContext } from 'react';
import type { Role, Session } from '../../client/archive-types';

export const SessionContext = createContext<Session | null>(null);

/** No page is drawn for a stranger, so there always is one. */
export const useSession = (): Session => useContext(SessionContext)!;

export const useMay = (role: Role): boolean => useSession().roles.includes(role);

/** Why a control is disabled, for its title. Undefined when the user has the role. */
export function useDenial(role: Role): string | undefined {
  return useMay(role) ? undefined : `This needs the ${role} role, which you do not have.`;
}
