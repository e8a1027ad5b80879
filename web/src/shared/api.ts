import { QueryClient } from '@tanstack/react-query';
import createFetchClient from 'openapi-fetch';
import createHooks from 'openapi-react-query';
import type { components, paths } from '../api/schema';

export type Schemas = components['schemas'];

export const API_URL = import.meta.env.VITE_API_URL ?? '';

/**
 * An error that carries an RFC 9457 problem. It has the shape that the generated types give to a
 * call's error.
 */
export class ApiError extends Error {
  readonly type: string;
  readonly title: string;
  /** The HTTP status, or 0 if no reply came. */
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  readonly requestId: string;
  readonly errors: Schemas['FieldError'][];
  /** The ways to unlock the video, when the code is `VIDEO_LOCKED`. */
  readonly unlock: Schemas['UnlockOptions'] | undefined;
  /** What deleting the account would lose, when the code is `CONFIRMATION_REQUIRED`. */
  readonly losses: Schemas['Problem']['losses'];
  readonly retryAfterMs: number | undefined;

  /** Any field may be missing, because gateways and proxies answer in formats of their own. */
  constructor(problem: Partial<Schemas['Problem']>, response?: Response) {
    super(problem.detail);
    this.type = problem.type ?? 'about:blank';
    this.title = problem.title ?? '';
    this.status = response?.status ?? 0;
    this.code = problem.code ?? 'UNKNOWN';
    this.detail = problem.detail ?? '';
    this.requestId = problem.requestId ?? '';
    this.errors = problem.errors ?? [];
    this.unlock = problem.unlock ?? undefined;
    this.losses = problem.losses;
    this.retryAfterMs = Number(response?.headers.get('Retry-After')) * 1000 || undefined;
  }

  /** Whether the very same request may succeed in a moment. */
  get isTransient() {
    const busy = this.status === 409 && this.retryAfterMs !== undefined;
    return this.status === 0 || this.status >= 500 || busy;
  }
}

export function hasCode(error: unknown, ...codes: string[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Calls `fetch`, and throws an {@link ApiError} for anything but a success. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError({ code: 'NETWORK' });
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => null)) as Schemas['Problem'] | null;
  throw new ApiError(problem ?? {}, response);
}

/**
 * The typed client, and its React Query hooks. Pass a wrapper of {@link send} to add a token.
 *
 *     const wallet = await dataOf(client.GET('/v1/wallet'));
 *     const wallet = hooks.useQuery('get', '/v1/wallet');
 */
export function createApi(transport = send) {
  const client = createFetchClient<paths>({ baseUrl: API_URL, fetch: transport });
  return { client, hooks: createHooks(client) };
}

/** Returns a call's body. The transport throws on failure, so the body is always present. */
export async function dataOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** React Query's options for retrying transient errors. They respect `Retry-After`. */
export const retryTransient = {
  retry: (failures: number, error: unknown) =>
    failures < 2 && error instanceof ApiError && error.isTransient,
  retryDelay: (failures: number, error: unknown) =>
    (error instanceof ApiError ? error.retryAfterMs : undefined) ?? 500 * 2 ** failures,
};

export function createQueryClient() {
  // Without `always`, an offline browser would wait in silence instead of showing an error.
  const networkMode = 'always';
  return new QueryClient({
    defaultOptions: {
      queries: { ...retryTransient, networkMode },
      mutations: { networkMode },
    },
  });
}

/** The arguments that make `hooks.useInfiniteQuery` follow a list's `nextCursor`. */
export const byCursor = {
  pageParamName: 'cursor',
  // The hook turns `undefined` into 0, and leaves `null` out of the address.
  initialPageParam: null,
  getNextPageParam: (page: { nextCursor?: string | null }) => page.nextCursor,
};

/**
 * Returns a random id, such as an `Idempotency-Key`. `crypto.randomUUID` is not available over
 * plain HTTP.
 */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
