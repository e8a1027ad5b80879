import { ActionIcon, Text } from '@mantine/core';
import { IconMovieOff, IconSearch } from '@tabler/icons-react';
import { useEffect } from 'react';
import { Link } from 'wouter';
import { Empty, Failure, Loaded } from '../../shared/states';
import { PaymentGuide } from '../money/PaymentGuide';
import { useT } from '../translations';
import { Reel } from './Reel';
import { useFeed, useFeedIndex } from './use-feed';

/** The next page is fetched when only this many cards remain. */
const PREFETCH_CARDS = 3;

export function FeedPage() {
  const t = useT();
  const feed = useFeed();
  const cards = feed.data?.pages.flatMap((page) => page.items) ?? [];
  const active = Math.min(useFeedIndex(), cards.length);

  const { fetchNextPage } = feed;
  const isNearEnd = feed.hasNextPage && cards.length - active <= PREFETCH_CARDS;
  const wantsMore = isNearEnd && !feed.isFetching && !feed.isError;
  useEffect(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  const header = (
    <>
      <ActionIcon
        component={Link}
        href="/search"
        variant="transparent"
        c="white"
        size={40}
        aria-label={t('search.title')}
      >
        <IconSearch />
      </ActionIcon>
      <Text component="h1" fw={700} fz={17}>
        {t('feed.title')}
      </Text>
    </>
  );
  const emptyState = (
    <Empty icon={IconMovieOff} title={t('feed.empty')} hint={t('feed.emptyHint')} />
  );

  return (
    <Loaded query={feed}>
      {() =>
        cards.length === 0 ? (
          emptyState
        ) : (
          <Reel
            mode="feed"
            cards={cards}
            active={active}
            onActiveChange={(index) => useFeedIndex.setState(index)}
            header={header}
            notice={<PaymentGuide scene="HOME_NEW_USER_FREE_TRIAL" sourcePage="FEED" />}
            lastSlide={feed.isError && <Failure error={feed.error} onRetry={fetchNextPage} />}
          />
        )
      }
    </Loaded>
  );
}
