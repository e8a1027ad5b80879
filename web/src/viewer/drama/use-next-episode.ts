import { api } from '../backend/api';
import { useEpisodes } from './use-episodes';

/**
 * Picks the episode to offer: the one that the viewer left, the next if they finished it, or the
 * first.
 */
export function useNextEpisode(dramaId: string) {
  const episodes = useEpisodes(dramaId).data ?? [];
  const history = api.useQuery('get', '/v1/me/history', { params: { query: { limit: 100 } } });
  const last = history.data?.items.find((card) => card.drama?.id === dramaId);
  const index = episodes.findIndex(({ id }) => id === last?.id);
  if (last && index >= 0) {
    const episode = episodes[last.finished ? index + 1 : index];
    if (episode) return { episode, resumes: true };
  }
  const first = episodes.find(({ episodeNumber }) => episodeNumber) ?? episodes[0];
  return { episode: first, resumes: false };
}
