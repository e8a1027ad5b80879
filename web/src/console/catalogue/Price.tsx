import type { Schemas } from '../../shared/api';
import { useT } from '../translations';

export function VideoPrice({ of: { access, coinPrice } }: { of: Schemas['Content'] }) {
  const t = useT();
  if (!access) return t('videos.asDrama');
  return access === 'COINS' ? t('coins', { count: coinPrice ?? 0 }) : t(`enums.Access.${access}`);
}

export function DramaPrice({
  of: { freeEpisodes, coinPrice, vipIncluded },
}: {
  of: Schemas['DramaDetails'];
}) {
  const t = useT();
  if (!coinPrice && !vipIncluded) return t('enums.Access.FREE');
  const ways = [
    coinPrice && t('coins', { count: coinPrice }),
    vipIncluded && t('enums.Access.VIP'),
  ];
  const price = ways.filter(Boolean).join(t('or'));
  return freeEpisodes ? t('dramas.freeThen', { free: freeEpisodes, price }) : price;
}

export function EpisodePrice({
  of: episode,
  drama,
}: {
  of: Schemas['Content'];
  drama: Schemas['DramaDetails'];
}) {
  if (episode.access) return <VideoPrice of={episode} />;
  const isFree = (episode.episodeNumber ?? 0) <= (drama.freeEpisodes ?? 0);
  return <DramaPrice of={isFree ? {} : { ...drama, freeEpisodes: 0 }} />;
}
