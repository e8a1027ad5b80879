import { Text } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { useT } from '../translations';

/** Prints the price that is set on a video itself, which its drama may overrule. */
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

/** Prints what viewers pay for a video, as the server works it out, and where that comes from. */
export function EffectivePrice({ of: video }: { of: Schemas['Video'] }) {
  const t = useT();
  const { access, coinPrice, vipIncluded, source } = video.effectivePrice;
  const ways = [t('coins', { count: coinPrice ?? 0 }), vipIncluded && t('enums.Access.VIP')];
  return (
    <>
      {access === 'COINS' ? ways.filter(Boolean).join(t('or')) : t(`enums.Access.${access}`)}
      {video.dramaId && (
        <Text size="xs" c="dimmed">
          {t(`enums.PriceSource.${source}`)}
        </Text>
      )}
    </>
  );
}
