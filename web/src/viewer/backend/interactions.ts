// Likes, views and watch time wait in an outbox on the device until the server has accepted them.
// Each has an `eventId`, so one that is sent twice still counts once.

import { ApiError, randomId, type Schemas } from '../../shared/api';
import { stored } from '../../shared/storage';
import { client } from './api';

type Interaction = Schemas['Interaction'];

const FLUSH_EVERY_MS = 5000;
/** The outbox holds one request's worth of events. A device that stays offline drops the oldest. */
const MAX_EVENTS = 100;

const outbox = stored<Interaction[]>('viewer.outbox');
const sending = new Set<Interaction['eventId']>();

export function report(event: Interaction) {
  const stamped = { ...event, eventId: randomId() };
  outbox.set([...(outbox.get() ?? []), stamped].slice(-MAX_EVENTS));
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
}

/** Returns whether the events can leave the outbox: they were accepted, or never will be. */
async function send(events: Interaction[]) {
  try {
    // `keepalive` lets the request outlive the page.
    await client.POST('/v1/interactions', { body: { events }, keepalive: true });
    return true;
  } catch (error) {
    return error instanceof ApiError && !error.isTransient && error.status !== 429;
  }
}

export function startReporting() {
  setInterval(() => void flush(), FLUSH_EVERY_MS);
  document.addEventListener('visibilitychange', () => void flush());
}
