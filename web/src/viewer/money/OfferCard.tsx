import { Group, Text } from '@mantine/core';
import { IconCoinFilled, IconCrown } from '@tabler/icons-react';
import type { Schemas } from '../../shared/api';
import { useMoney } from '../../shared/money';
import { useT } from '../translations';
import { badgeStyle, cardStyle } from './experiment';
import css from './Money.module.css';
import { coinsOf, type Offer } from './offers';

interface OfferCardProps {
  shop: Schemas['Shop'];
  /** Whether the viewer's experiment variant styles the card. */
  usesVariantSkin: boolean;
  vip: boolean;
  headline: string;
  offers: Offer[];
  chosen: Offer;
  onChoose: (productId: string) => void;
}

/**
 * Shows the VIP offers or the coin packs. A `skinKey` that the style sheet does not know has no
 * effect.
 */
export function OfferCard({
  shop,
  usesVariantSkin,
  vip,
  headline,
  offers,
  chosen,
  onChoose,
}: OfferCardProps) {
  const t = useT();
  const money = useMoney();
  const goodsOf = (offer: Offer) => [
    offer.vipDays && t('shop.days', { count: offer.vipDays }),
    coinsOf(offer) && t('coins', { count: coinsOf(offer) }),
    offer.bonusCoins && t('shop.bonus', { count: offer.bonusCoins }),
  ];

  return (
    <div
      className={css.card}
      role="radiogroup"
      aria-label={headline}
      {...(usesVariantSkin && { 'data-skin': shop.skinKey, style: cardStyle(shop) })}
    >
      <Group gap="sm" wrap="nowrap" mb={4}>
        {vip ? <IconCrown size={32} /> : <IconCoinFilled size={32} />}
        <Text flex={1} fw={600}>
          {headline}
        </Text>
      </Group>
      {offers.map((offer) => (
        <label key={offer.id} className={css.offer}>
          <input
            type="radio"
            name="product"
            checked={offer === chosen}
            onChange={() => onChoose(offer.id)}
          />
          <div>
            <Text fw={600}>{offer.title}</Text>
            <Text size="xs" c="dark.1">
              {goodsOf(offer)
                .filter((goods) => goods && goods !== offer.title)
                .join(' · ')}
            </Text>
          </div>
          <b>{money(offer.amountMinor ?? 0, offer.currency ?? 'XXX')}</b>
          {offer.badgeText && (
            <mark style={badgeStyle(shop, offer.badgeType)}>{offer.badgeText}</mark>
          )}
        </label>
      ))}
    </div>
  );
}
