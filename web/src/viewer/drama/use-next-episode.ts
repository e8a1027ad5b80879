import type { Schemas } from '../../shared/api';
import { useEpisodes } from './use-episodes';

/** Picks the episode to offer: the one that the viewer would watch next, or else the first. */
export function useNextEpisode({ id, resume }: Schemas['DramaDetail']) {
  const episodes = useEpisodes(id).data ?? [];
  const resumed = episodes.find((episode) => episode.id === resume?.videoId);
  const first = episodes.find(({ episodeNumber }) => episodeNumber) ?? episodes[0];
  return { episode: resumed ?? first, resumes: resumed !== undefined };
}
