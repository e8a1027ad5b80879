// Everyone has a token: a guest's from the first request, and an account's after signing in.

import { ApiError, createApi, dataOf, hasCode, send, type Schemas } from '../../shared/api';
import { stored } from '../../shared/storage';

type Tokens = Schemas['SessionTokens'];

const { client: anonymous } = createApi();
// These are read anew for each request, because another tab may have replaced them.
const tokens = stored<Tokens>('viewer.tokens');
const deviceSecret = stored<string>('viewer.deviceSecret');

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
  tokens.set(fresh);
  if (current && current.userId !== fresh.userId) {
    // The session has ended and a new guest has begun, so the page must not go on with the old
    // user's state.
    location.reload();
    throw new ApiError({ code: 'SESSION_ENDED' });
  }
  return fresh;
}

let renewal: Promise<Tokens> | undefined;

/** A refresh token works once, so all the requests that need a new token wait for the same one. */
function renew(stale?: Tokens) {
  renewal ??= replace(stale).finally(() => (renewal = undefined));
  return renewal;
}

/** Sends a request with the viewer's token. The server's clock says when that has expired, not ours. */
export async function sendAsViewer(request: Request) {
  const sendWith = ({ token }: Tokens) => {
    request.headers.set('Authorization', `Bearer ${token}`);
    return send(request.clone());
  };
  const current = tokens.get() ?? (await renew());
  try {
    return await sendWith(current);
  } catch (error) {
    const stale = ['TOKEN_EXPIRED', 'TOKEN_INVALID', 'TOKEN_REVOKED'];
    if (!hasCode(error, ...stale, 'SESSION_ENDED', 'ACCOUNT_MERGED', 'ACCOUNT_DELETED'))
      throw error;
    return sendWith(await renew(current));
  }
}

/**
 * Stores an account's tokens. The guest became this account or was merged into it, so its secret is
 * dropped.
 */
export function beginSession(account: Tokens) {
  tokens.set(account);
  deviceSecret.set(undefined);
}

export async function endSession() {
  const body = { refreshToken: tokens.get()?.refreshToken };
  await anonymous.POST('/v1/auth/logout', { body });
  forgetSession();
}

export function forgetSession() {
  tokens.set(undefined);
}

/** Reloads the page if another tab has switched accounts, so that an act cannot hit the wrong one. */
export function requireAccount(userId: string) {
  if (tokens.get()?.userId === userId) return;
  location.reload();
  throw new Error('The account has changed.');
}
