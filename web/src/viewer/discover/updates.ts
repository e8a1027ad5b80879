import { useLocalStorage } from '@mantine/hooks';
import { api } from '../backend/api';

export const LATEST = '/discover/latest';
export const moduleHref = (id: string) => `/discover/modules/${id}`;

/**
 * Returns the sections with unseen content, keyed by path, each with the time of its newest content.
 * The server says when each section last changed, and the device stores how far the viewer has seen.
 */
export function useUpdates() {
  const [seen = {}, setSeen] = useLocalStorage<Partial<Record<string, string>>>({
    key: 'matinee.viewer.seenUpTo',
    getInitialValueInEffect: false,
  });
  const { data } = api.useQuery('get', '/v1/update-markers', undefined, {
    staleTime: 30_000,
    refetchInterval: 60_000,
  });

  const newest = new Map([[LATEST, data?.homeLatestAt]]);
  for (const { moduleId, latestAt } of data?.modules ?? []) {
    newest.set(moduleHref(moduleId), latestAt);
  }
  const unseen = new Map<string, string>();
  for (const [href, time] of newest) {
    if (time && Date.parse(time) > Date.parse(seen[href] ?? '1970')) unseen.set(href, time);
  }
  const markSeen = (href: string, time: string) => setSeen({ ...seen, [href]: time });
  return { unseen, markSeen };
}
