import { createContext, use } from 'react';
import type { Schemas } from '../shared/api';

export type Role = Schemas['Role'];

export const Me = createContext<Schemas['StaffIdentity']>({ actor: '', roles: [] });

/** Whether the member has one of some roles, as the server judges it: an admin has them all. */
export function useMay() {
  const { roles } = use(Me);
  return (...anyOf: Role[]) =>
    anyOf.length === 0 || roles.some((role) => role === 'ADMIN' || anyOf.includes(role));
}

/** `staff:ann` is Ann. Keys and hand-signed tokens keep their prefix, which tells them apart. */
export const nameOfActor = (actor: string) => actor.replace(/^staff:/, '');
