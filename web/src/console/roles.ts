import { createContext, use } from 'react';
import type { Schemas } from '../shared/api';

export type Role = Schemas['Role'];

export const CurrentMember = createContext<Schemas['StaffIdentity']>({ actor: '', roles: [] });

/**
 * Returns a function that checks whether the member has any of the given roles. An admin has them
 * all.
 */
export function useHasRole() {
  const { roles } = use(CurrentMember);
  return (...anyOf: Role[]) =>
    anyOf.length === 0 || roles.some((role) => role === 'ADMIN' || anyOf.includes(role));
}

/** Removes the `staff:` prefix from an actor. Keys and hand-signed tokens keep their prefixes. */
export const nameOfActor = (actor: string) => actor.replace(/^staff:/, '');
