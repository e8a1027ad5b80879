import { useInfiniteQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import { dataOf, randomId } from '../../shared/api';
import { client } from '../backend/api';

const PAGE_SIZE = 10;
const firstRequestId = randomId();

/**
 * The index of the feed's active card. It is global, so that the viewer returns to the video that
 * they left.
 */
export const useFeedIndex = create(() => 0);

/**
 * Reads the feed. The server keeps the viewer's position, and every read advances it. A retry
 * therefore sends the same `X-Request-ID`, and gets the page that was lost instead of the next one.
 */
export function useFeed() {
  return useInfiniteQuery({
    queryKey: ['feed'],
    async queryFn({ pageParam }) {
      const params = { query: { limit: PAGE_SIZE }, header: { 'X-Request-ID': pageParam } };
      const { items } = await dataOf(client.GET('/v1/feed', { params }));
      return { items, nextRequestId: randomId() };
    },
    initialPageParam: firstRequestId,
    // The feed repeats for ever, so it ends only if it is empty.
    getNextPageParam: (page) => (page.items.length > 0 ? page.nextRequestId : undefined),
    staleTime: 'static',
    gcTime: Infinity,
  });
}
