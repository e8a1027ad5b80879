import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useLocation } from 'wouter';
import { Loaded, Loading } from '../../shared/states';
import { cardQuery } from '../backend/cards';
import { useEpisodes } from '../drama/use-episodes';
import { BackButton } from '../shell/Page';
import { Reel } from './Reel';

/**
 * Shows one video. An episode is shown among its drama's others, and the URL follows the swipes.
 */
export function VideoPage({ id }: { id: string }) {
  const [, navigate] = useLocation();
  // The previous episode's card is kept while the next one loads, so that the reel is not
  // unmounted.
  const card = useQuery({ ...cardQuery(id), placeholderData: keepPreviousData });
  const episodes = useEpisodes(card.data?.drama?.id);

  return (
    <Loaded query={card}>
      {(opened) => {
        const series = episodes.data?.some((episode) => episode.id === id) && episodes.data;
        const cards = series || [opened];
        const active = cards.findIndex((one) => one.id === id);
        if (episodes.isLoading || active < 0) return <Loading />;
        return (
          <Reel
            mode="watch"
            cards={cards}
            active={active}
            onActiveChange={(index) =>
              navigate(`/videos/${cards[index]?.id ?? id}`, { replace: true })
            }
            header={<BackButton fallback={opened.drama ? `/dramas/${opened.drama.id}` : '/'} />}
          />
        );
      }}
    </Loaded>
  );
}
