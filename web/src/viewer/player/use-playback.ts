import { useQuery } from '@tanstack/react-query';
import { dataOf, hasCode, type Schemas } from '../../shared/api';
import { byId, client } from '../backend/api';
import { searchAccessTokens } from '../backend/cards';
import { resumePosition } from './positions';

type PlayResult =
  { playback: Schemas['Playback']; startMs: number } | { unlock: Schemas['Unlock'] };

async function requestPlayback(id: string, resume: boolean): Promise<PlayResult> {
  const body = { searchAccessToken: searchAccessTokens.get(id) };
  try {
    const playback = await dataOf(client.POST('/v1/videos/{id}/play', { ...byId(id), body }));
    return { playback, startMs: resume ? resumePosition(id, playback.positionMs) : 0 };
  } catch (error) {
    if (hasCode(error, 'VIDEO_LOCKED') && error.unlock) return { unlock: error.unlock };
    throw error;
  }
}

/**
 * Requests a video's URL, or the ways to unlock it. A card's `locked` may be out of date, so the
 * play route decides. That route spends and counts nothing, so it is safe to call for the next
 * video.
 */
export function usePlayback(id: string, { resume }: { resume: boolean }) {
  return useQuery({
    queryKey: ['playback', id, resume],
    queryFn: () => requestPlayback(id, resume),
    // A new URL would restart the video, so only a locked result is refetched, as after a purchase.
    staleTime: ({ state }) => (state.data && 'playback' in state.data ? 'static' : 0),
    // Signed URLs expire, so they are not cached.
    gcTime: 0,
  });
}
