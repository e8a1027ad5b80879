// Likes, views and watch time wait in an outbox on the device until the server has accepted them.
// One that is sent twice still counts once.

import { ApiError, randomId, type Schemas } from '../../shared/api';
import { stored } from '../../shared/storage';
import { client, queryClient } from './api';

type Interaction = Schemas['Interaction'];

const FLUSH_EVERY_MS = 20_000;
/** The outbox holds one request's worth of events. A device that stays offline drops the oldest. */
const MAX_EVENTS = 100;

/** The server applies a report in the background, usually by the first of these times. */
const APPLY_DELAYS_MS = [1000, 5000];
const PROGRESS_PATHS = ['/v1/dramas/{id}', '/v1/me/continue-watching', '/v1/me/history'];

const outbox = stored<Interaction[]>('viewer.outbox');
const sending = new Set<Interaction['eventId']>();

export function report(event: Interaction) {
  const stamped = { ...event, eventId: randomId() };
  // A `WATCH` holds its playback's totals so far, so it replaces an earlier one.
  const isReplaced = ({ type, sessionId }: Interaction) =>
    event.type === 'WATCH' && type === 'WATCH' && sessionId === event.sessionId;
  const others = outbox.get()?.filter((earlier) => !isReplaced(earlier)) ?? [];
  outbox.set([...others, stamped].slice(-MAX_EVENTS));
  // Views are sent in batches. Other events are sent at once, and so is everything when the page is
  // hidden, because it may never run again.
  if (document.hidden || !['VIEW', 'WATCH'].includes(event.type)) void flush();
}

export async function flush() {
  const events = outbox.get()?.filter(({ eventId }) => !sending.has(eventId)) ?? [];
  if (events.length === 0) return;
  const ids = events.map(({ eventId }) => eventId);
  for (const id of ids) sending.add(id);

  if (await send(events)) {
    outbox.set(outbox.get()?.filter(({ eventId }) => !ids.includes(eventId)));
  }
  for (const id of ids) sending.delete(id);
  if (events.some(({ type }) => type === 'WATCH')) refreshProgress();
}

/** Reads again whatever on screen shows the viewer's place, as the server applies a report. */
function refreshProgress() {
  const refresh = () => {
    for (const path of PROGRESS_PATHS)
      void queryClient.invalidateQueries({ queryKey: ['get', path] });
  };
  for (const delay of APPLY_DELAYS_MS) setTimeout(refresh, delay);
}

/** Returns whether the events can leave the outbox: they were accepted, or never will be. */
async function send(stamped: Interaction[]) {
  // A repeated `WATCH` changes nothing, and the server would pay a write to remember its id.
  const events = stamped.map((event) =>
    event.type === 'WATCH' ? { ...event, eventId: undefined } : event,
  );
  try {
    // `keepalive` lets the request outlive the page.
    await client.POST('/v1/interactions', { body: { events }, keepalive: true });
    return true;
  } catch (error) {
    return error instanceof ApiError && !error.isTransient && error.status !== 429;
  }
}

export const dropUnsent = () => outbox.set(undefined);

export function startReporting() {
  // An earlier visit may have left some behind.
  void flush();
  setInterval(() => void flush(), FLUSH_EVERY_MS);
  document.addEventListener('visibilitychange', () => void flush());
}
