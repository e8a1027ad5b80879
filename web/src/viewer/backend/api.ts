import { createApi, createQueryClient, type Schemas } from '../../shared/api';
import { sendAsViewer } from './session';

export type Card = Schemas['Card'];

export const { client, hooks: api } = createApi(sendAsViewer);
export const queryClient = createQueryClient();

const otherTabs = new BroadcastChannel('matinee.viewer.changes');

/**
 * Reads again what is on screen in every tab, after a sign-in or a purchase has changed what the
 * viewer may do. Queries whose `staleTime` is `static` stay as they are, so the feed and the player
 * keep their place.
 */
export function refreshViewer() {
  otherTabs.postMessage('changed');
  return queryClient.invalidateQueries();
}

export function startRefreshing() {
  otherTabs.addEventListener('message', () => void queryClient.invalidateQueries());
  // After a checkout, the browser may bring the page back as it was before the payment.
  addEventListener('pageshow', ({ persisted }) => {
    if (persisted) void queryClient.invalidateQueries();
  });
}

/** Builds the parameters of a route that takes only an `{id}`. */
export const byId = (id: string) => ({ params: { path: { id } } });

/** Runs a request without waiting for it, and only logs a failure. */
export function inBackground(call: Promise<unknown>) {
  call.catch((error: unknown) => console.warn(error));
}
