import { useInfiniteQuery, type QueryKey } from '@tanstack/react-query';
import { dataOf } from '../../shared/api';

interface Page<Item> {
  items: Item[];
  nextCursor?: string | null;
}

export type ReadPage<Item> = (page: {
  limit: number;
  cursor?: string;
}) => Promise<{ data?: Page<Item> }>;

export interface List<Item> {
  /** The items of all the pages that have loaded. */
  data: Item[] | undefined;
  error: unknown;
  refetch: () => unknown;
  more?: { load: () => void; isLoading: boolean };
}

const PAGE_SIZE = 50;

/** Reads a paged list by its cursor. `key` must name the list and its filters. */
export function useList<Item>(
  key: QueryKey,
  read: ReadPage<Item>,
  { refreshMs }: { refreshMs?: number } = {},
): List<Item> {
  const query = useInfiniteQuery({
    queryKey: ['list', ...key],
    initialPageParam: undefined as string | undefined,
    async queryFn({ pageParam, signal }) {
      let page = await dataOf(read({ limit: PAGE_SIZE, cursor: pageParam }));
      // A search can return empty pages before it finds a match, so those are skipped.
      while (page.items.length === 0 && page.nextCursor && !signal.aborted) {
        page = await dataOf(read({ limit: PAGE_SIZE, cursor: page.nextCursor }));
      }
      return page;
    },
    getNextPageParam: (page) => page.nextCursor,
    refetchInterval: refreshMs,
  });
  const more = { load: () => void query.fetchNextPage(), isLoading: query.isFetchingNextPage };
  return {
    data: query.data?.pages.flatMap((page) => page.items),
    error: query.error,
    refetch: query.refetch,
    more: query.hasNextPage ? more : undefined,
  };
}
