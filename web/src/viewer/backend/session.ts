// Everyone has a token: a guest's from the first request, and an account's after signing in. All
// tabs share it through the browser's storage.

import { create } from 'zustand';
import { ApiError, createApi, dataOf, hasCode, send, type Schemas } from '../../shared/api';
import { stored } from '../../shared/storage';

type Tokens = Schemas['SessionTokens'];

const { client: anonymous } = createApi();
// These are read anew for each request, because another tab may have replaced them.
const tokens = stored<Tokens>('viewer.tokens');
const deviceSecret = stored<string>('viewer.deviceSecret');
const hasLapsed = stored<true>('viewer.hasLapsed');

/** Whether the session ended without the viewer asking for that in this tab. */
export const useWasSignedOut = create(() => hasLapsed.get() ?? false);

export function dismissSignedOut() {
  hasLapsed.set(undefined);
  useWasSignedOut.setState(false);
}

/** The user whose data this tab shows. */
let shownUserId = tokens.get()?.userId;
let onUserReplaced: () => unknown = () => undefined;

/** Calls `listener` when another tab, or the end of the session, replaces this tab's user. */
export function watchSession(listener: () => unknown) {
  onUserReplaced = listener;
  addEventListener('storage', followStoredUser);
}

function followStoredUser() {
  const previous = shownUserId;
  shownUserId = tokens.get()?.userId;
  if (previous === undefined || previous === shownUserId) return;
  // Only a guest has a device secret.
  const isSignedIn = shownUserId !== undefined && deviceSecret.get() === undefined;
  useWasSignedOut.setState(!isSignedIn);
  onUserReplaced();
}

/**
 * Ignores a 401 and rethrows any other error. A network failure must not cost a guest their coins.
 */
function ignoreUnauthorized(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 401)) throw error;
}

async function signInAsGuest() {
  const enter = (secret?: string) =>
    dataOf(anonymous.POST('/v1/auth/guest', { body: { deviceSecret: secret } }));
  const guest = (await enter(deviceSecret.get()).catch(ignoreUnauthorized)) ?? (await enter());
  if (guest.deviceSecret) deviceSecret.set(guest.deviceSecret);
  return guest;
}

async function replace(stale: Tokens | undefined) {
  const current = tokens.get();
  if (current && current.token !== stale?.token) return current;

  const refresh = ({ refreshToken }: Tokens) =>
    dataOf(anonymous.POST('/v1/auth/refresh', { body: { refreshToken } })).catch(
      ignoreUnauthorized,
    );
  const refreshed = current ? await refresh(current) : undefined;
  const fresh = refreshed ?? (await signInAsGuest());
  if (current && current.userId !== fresh.userId) hasLapsed.set(true);
  tokens.set(fresh);
  return fresh;
}

/** Runs `work` in one tab at a time. Browsers have no locks over plain HTTP. */
async function inOneTab(work: () => Promise<Tokens>) {
  return isSecureContext ? navigator.locks.request('matinee.viewer.session', work) : work();
}

let renewal: Promise<Tokens> | undefined;

/** A refresh token works once, so all the requests that need a new token wait for the same one. */
function renew(stale?: Tokens) {
  renewal ??= inOneTab(() => replace(stale)).finally(() => (renewal = undefined));
  return renewal;
}

/** Sends a request with the viewer's token. The server's clock says when that has expired, not ours. */
export async function sendAsViewer(request: Request) {
  const intendedUserId = shownUserId;
  const sendWith = ({ token, userId }: Tokens) => {
    followStoredUser();
    // What was meant for one user, such as a purchase, must not be done for another.
    if (intendedUserId && intendedUserId !== userId) throw new ApiError({ code: 'SESSION_ENDED' });
    request.headers.set('Authorization', `Bearer ${token}`);
    return send(request.clone());
  };
  const current = tokens.get() ?? (await renew());
  try {
    return await sendWith(current);
  } catch (error) {
    const stale = ['TOKEN_EXPIRED', 'TOKEN_INVALID', 'TOKEN_REVOKED'];
    const isRefused = hasCode(
      error,
      ...stale,
      'SESSION_ENDED',
      'ACCOUNT_MERGED',
      'ACCOUNT_DELETED',
    );
    if (!isRefused) throw error;
    return sendWith(await renew(current));
  }
}

/**
 * Stores an account's tokens. The guest became this account or was merged into it, so its secret is
 * dropped.
 */
export function beginSession(account: Tokens) {
  deviceSecret.set(undefined);
  tokens.set(account);
  shownUserId = account.userId;
  dismissSignedOut();
}

export async function endSession() {
  const body = { refreshToken: tokens.get()?.refreshToken };
  await anonymous.POST('/v1/auth/logout', { body });
  forgetSession();
}

export function forgetSession() {
  tokens.set(undefined);
  shownUserId = undefined;
}
