import { skipToken, useQuery } from '@tanstack/react-query';
import { dataOf } from '../../shared/api';
import { client, type Card } from '../backend/api';
import { useT } from '../translations';

async function allEpisodes(id: string) {
  const episodes: Card[] = [];
  let cursor: string | undefined;
  do {
    const params = { path: { id }, query: { limit: 100, cursor } };
    const page = await dataOf(client.GET('/v1/dramas/{id}/episodes', { params }));
    episodes.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return episodes;
}

/** Loads all of a drama's episodes in order, each with whether it is locked. */
export function useEpisodes(dramaId: string | undefined) {
  return useQuery({
    queryKey: ['episodes', dramaId],
    queryFn: dramaId ? () => allEpisodes(dramaId) : skipToken,
    staleTime: 60_000,
  });
}

export function useEpisodeName() {
  const t = useT();
  return ({ episodeNumber }: Card) =>
    episodeNumber ? t('drama.episode', { number: episodeNumber }) : t('drama.trailer');
}
