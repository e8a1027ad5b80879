import { useQuery } from '@tanstack/react-query';
import { dataOf, hasCode, type Schemas } from '../../shared/api';
import { client, queryClient, type Card } from '../backend/api';
import { searchAccessTokens } from '../backend/cards';
import { resumePosition } from './positions';

/** In a feed, only a drama resumes. A video that the viewer opened to `watch` always does. */
export type Mode = 'feed' | 'watch';

type Source = Pick<
  Schemas['Playback'],
  'url' | 'cdn' | 'backupUrl' | 'backupCdn' | 'subtitles' | 'pages'
>;

/** What a player needs. It comes from a card's `playback`, or from the play route. */
export type Media = Source & { startMs: number };

type PlayResult = { media: Media } | { unlock: Schemas['UnlockOptions'] };

const keyOf = (card: Card, mode: Mode) => ['playback', card.id, mode];

function startOf({ id, resume }: Card, mode: Mode, serverMs?: number | null) {
  if (mode === 'watch') return resumePosition(id, serverMs);
  return resume?.videoId === id ? resumePosition(id, resume.positionMs) : 0;
}

function mediaOf(
  playback: Source & Pick<Schemas['Playback'], 'feedUrl' | 'positionMs'>,
  card: Card,
  mode: Mode,
): Media {
  const url = (mode === 'feed' ? playback.feedUrl : null) ?? playback.url;
  return { ...playback, url, startMs: startOf(card, mode, playback.positionMs) };
}

type PlayOptions = Pick<Schemas['PlayRequest'], 'unlock' | 'autoUnlock'>;

function play(id: string, options: PlayOptions, header?: { 'Idempotency-Key': string }) {
  const body = {
    ...options,
    delivery: 'EDGE',
    searchAccessToken: searchAccessTokens.get(id),
  } as const;
  return dataOf(client.POST('/v1/videos/{id}/play', { params: { path: { id }, header }, body }));
}

/** Makes a play request that may spend coins, and hands its reply to the slide's player. */
export async function unlockAndPlay(
  card: Card,
  mode: Mode,
  options: PlayOptions,
  header?: { 'Idempotency-Key': string },
) {
  const playback = await play(card.id, options, header);
  await queryClient.cancelQueries({ queryKey: keyOf(card, mode) });
  queryClient.setQueryData<PlayResult>(keyOf(card, mode), { media: mediaOf(playback, card, mode) });
  return playback.unlock;
}

async function requestPlayback(card: Card, mode: Mode): Promise<PlayResult> {
  try {
    // This also runs for the next video, before the viewer gets there, so it must never spend.
    return { media: mediaOf(await play(card.id, { autoUnlock: false }), card, mode) };
  } catch (error) {
    if (hasCode(error, 'VIDEO_LOCKED') && error.unlock) return { unlock: error.unlock };
    throw error;
  }
}

/**
 * Returns a video's media, or the ways to unlock it. A feed's card brings its own URL. Otherwise the
 * play route decides, because a card's `locked` may be out of date.
 */
export function usePlayback(card: Card, mode: Mode) {
  return useQuery({
    queryKey: keyOf(card, mode),
    queryFn: () => requestPlayback(card, mode),
    initialData(): PlayResult | undefined {
      if (mode !== 'feed' || !card.playback) return undefined;
      return { media: mediaOf(card.playback, card, mode) };
    },
    // A new URL would reload the video, so only a locked result is refetched, as after a purchase.
    staleTime: ({ state }) => (state.data && 'media' in state.data ? 'static' : 0),
    // Signed URLs expire, so they are not cached.
    gcTime: 0,
  });
}
