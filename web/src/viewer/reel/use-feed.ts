import { useInfiniteQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import { dataOf, randomId } from '../../shared/api';
import { client, queryClient } from '../backend/api';

export type FeedName = 'forYou' | 'following';

/** A short page lets the viewer's latest swipes shape what comes soon after. */
const PAGE_SIZE = 8;

/** Each feed's active card is kept here, so that the viewer returns to the video that they left. */
export const useFeedIndexes = create<Record<FeedName, number>>(() => ({ forYou: 0, following: 0 }));

interface PageRequest {
  requestId: string;
  cursor?: string;
  isFirst: boolean;
}

const firstRequest: PageRequest = { requestId: randomId(), isFirst: true };

/**
 * Every read of For You advances it. A retry therefore sends the same `X-Request-ID`, and gets the
 * page that was lost instead of the next one.
 */
async function readForYou({ requestId, cursor, isFirst }: PageRequest) {
  // `restart` gives back the cards that an earlier visit was sent and never showed.
  const query = { limit: PAGE_SIZE, include: 'playback', cursor, restart: isFirst } as const;
  const params = { query, header: { 'X-Request-ID': requestId } };
  const { items, nextCursor } = await dataOf(client.GET('/v1/feed/for-you', { params }));
  // For You repeats in the end, so it stops only if it is empty.
  return { items, nextCursor, hasMore: items.length > 0 };
}

async function readFollowing({ cursor }: PageRequest) {
  const query = { limit: PAGE_SIZE, include: 'playback', cursor } as const;
  const { items, nextCursor } = await dataOf(
    client.GET('/v1/feed/following', { params: { query } }),
  );
  return { items, nextCursor, hasMore: Boolean(nextCursor) };
}

export function useFeed(name: FeedName) {
  return useInfiniteQuery({
    queryKey: ['feed', name],
    async queryFn({ pageParam }) {
      const read = name === 'forYou' ? readForYou : readFollowing;
      const { items, nextCursor, hasMore } = await read(pageParam);
      const next = { requestId: randomId(), cursor: nextCursor ?? undefined, isFirst: false };
      return { items, next: hasMore ? next : undefined };
    },
    initialPageParam: firstRequest,
    getNextPageParam: (page) => page.next,
    // A feed keeps its cards and its place. Only an empty one is read again.
    staleTime: ({ state }) => (state.data?.pages[0]?.items.length ? 'static' : 0),
    gcTime: Infinity,
  });
}

/** Makes Following start afresh, after the viewer has changed whom or what they follow. */
export function restartFollowing() {
  useFeedIndexes.setState({ following: 0 });
  return queryClient.resetQueries({ queryKey: ['feed', 'following'] });
}

/** Moves both feeds back to their first card, for another user. */
export const restartFeeds = () => useFeedIndexes.setState({ forYou: 0, following: 0 });
