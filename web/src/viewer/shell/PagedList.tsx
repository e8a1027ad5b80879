import { Button } from '@mantine/core';
import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Failure, Loaded } from '../../shared/states';
import { useT } from '../translations';

export type PagedQuery<Item> = UseInfiniteQueryResult<InfiniteData<{ items: Item[] }>, unknown>;

interface PagedListProps<Item> {
  query: PagedQuery<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

/**
 * Shows a list that is loaded page by page with `nextCursor`. A page can be empty and still not be
 * the last.
 */
export function PagedList<Item>({ query, empty, children }: PagedListProps<Item>) {
  const t = useT();
  const more = () => void query.fetchNextPage();
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const items = pages.flatMap((page) => page.items);
        if (items.length === 0 && !query.hasNextPage) return empty;
        return (
          <>
            {children(items)}
            {query.isFetchNextPageError && <Failure error={query.error} onRetry={more} />}
            {query.hasNextPage && !query.isFetchNextPageError && (
              <Button variant="subtle" color="gray" loading={query.isFetching} onClick={more}>
                {t('showMore')}
              </Button>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
