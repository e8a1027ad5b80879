import { useInfiniteQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import { dataOf, randomId } from '../../shared/api';
import { client, queryClient } from '../backend/api';

export type FeedName = 'forYou' | 'following';

/** A short page lets the viewer's latest swipes shape what comes soon after. */
const PAGE_SIZE = 8;

/** Each feed's active card is kept here, so that the viewer returns to the video that they left. */
export const useFeedIndexes = create<Record<FeedName, number>>(() => ({ forYou: 0, following: 0 }));

/** What names a page after the first: a request id in For You, and a cursor in Following. */
type PageKey = string | null;

let firstRequestId = randomId();

/**
 * The server keeps the viewer's position in For You, and every read advances it. A retry therefore
 * sends the same `X-Request-ID`, and gets the page that was lost instead of the next one.
 */
async function readForYou(requestId: PageKey) {
  // `restart` gives back the cards that an earlier visit was sent and never showed.
  const query = { limit: PAGE_SIZE, include: 'playback', restart: requestId === null } as const;
  const params = { query, header: { 'X-Request-ID': requestId ?? firstRequestId } };
  const { items } = await dataOf(client.GET('/v1/feed/for-you', { params }));
  firstRequestId = randomId();
  // For You repeats in the end, so it stops only if it is empty.
  return { items, next: items.length > 0 ? randomId() : null };
}

async function readFollowing(cursor: PageKey) {
  const query = { limit: PAGE_SIZE, include: 'playback', cursor: cursor ?? undefined } as const;
  const { items, nextCursor } = await dataOf(
    client.GET('/v1/feed/following', { params: { query } }),
  );
  return { items, next: nextCursor };
}

export function useFeed(name: FeedName) {
  return useInfiniteQuery({
    queryKey: ['feed', name],
    queryFn: ({ pageParam }) => (name === 'forYou' ? readForYou : readFollowing)(pageParam),
    initialPageParam: null as PageKey,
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
