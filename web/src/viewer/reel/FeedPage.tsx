import { ActionIcon, Button } from '@mantine/core';
import { IconCircleCheck, IconMovieOff, IconSearch, IconUserHeart } from '@tabler/icons-react';
import { useEffect } from 'react';
import { Link } from 'wouter';
import { Empty, Failure, Loaded, Loading } from '../../shared/states';
import { flush } from '../backend/interactions';
import { PaymentGuide } from '../money/PaymentGuide';
import { useT } from '../translations';
import { Reel } from './Reel';
import css from './Reel.module.css';
import { useFeed, useFeedIndexes, type FeedName } from './use-feed';

/** The next page is fetched when only this many cards remain. */
const PREFETCH_CARDS = 3;

const TABS = [
  { name: 'following', href: '/following' },
  { name: 'forYou', href: '/' },
] as const;

export function FeedPage({ name }: { name: FeedName }) {
  const t = useT();
  const feed = useFeed(name);
  const cards = feed.data?.pages.flatMap((page) => page.items) ?? [];
  const active = Math.min(useFeedIndexes()[name], cards.length);
  const remaining = cards.length - active;

  // The swipes so far are sent one card earlier, so that the next page can learn from them.
  useEffect(() => {
    if (remaining === PREFETCH_CARDS + 1) void flush();
  }, [remaining]);

  const { fetchNextPage } = feed;
  const isNearEnd = feed.hasNextPage && remaining <= PREFETCH_CARDS;
  const wantsMore = isNearEnd && !feed.isFetching && !feed.isError;
  useEffect(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  function lastSlide() {
    if (!feed.data) return <Loaded query={feed}>{() => null}</Loaded>;
    if (feed.isError) return <Failure error={feed.error} onRetry={fetchNextPage} />;
    if (feed.hasNextPage) return <Loading />;
    return <FeedEnd name={name} isEmpty={cards.length === 0} />;
  }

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
      <nav className={css.feeds} aria-label={t('feed.tabs')}>
        {TABS.map((tab) => (
          <Link
            key={tab.name}
            href={tab.href}
            replace
            aria-current={tab.name === name ? 'page' : undefined}
          >
            {t(`feed.${tab.name}`)}
          </Link>
        ))}
      </nav>
    </>
  );

  return (
    <Reel
      mode="feed"
      cards={cards}
      active={active}
      onActiveChange={(index) => useFeedIndexes.setState({ [name]: index })}
      header={header}
      notice={
        cards.length > 0 && <PaymentGuide scene="HOME_NEW_USER_FREE_TRIAL" sourcePage="FEED" />
      }
      lastSlide={lastSlide()}
    />
  );
}

function FeedEnd({ name, isEmpty }: { name: FeedName; isEmpty: boolean }) {
  const t = useT();
  if (name === 'forYou' && isEmpty) {
    return <Empty icon={IconMovieOff} title={t('feed.empty')} hint={t('feed.emptyHint')} />;
  }
  return (
    <Empty
      icon={isEmpty ? IconUserHeart : IconCircleCheck}
      title={t(isEmpty ? 'feed.noFollows' : 'feed.caughtUp')}
      hint={t('feed.followHint')}
    >
      <Button component={Link} href="/discover" variant="default">
        {t('tabs.discover')}
      </Button>
    </Empty>
  );
}
