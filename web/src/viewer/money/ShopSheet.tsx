import { Button, Text } from '@mantine/core';
import { IconShoppingBagX } from '@tabler/icons-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { dataOf, randomId, type Schemas } from '../../shared/api';
import { useCurrencies, useMoney } from '../../shared/money';
import { Empty, Loaded } from '../../shared/states';
import { api, client } from '../backend/api';
import { useAction } from '../backend/use-action';
import { Sheet } from '../shell/Sheet';
import { useStore } from '../store';
import { useWords } from '../words';
import { goToCheckout } from './checkout';
import { reportToExperiment } from './experiment';
import { OfferCard } from './OfferCard';
import { offersFor } from './offers';
import { shopVisit, type ShopVisit } from './shop-visit';

/** Ties together the orders of one visit to the app. */
const sessionId = randomId();

export function ShopSheet() {
  const t = useWords();
  const visit = useStore(shopVisit);
  const shop = api.useQuery('get', '/v1/products', undefined, { enabled: Boolean(visit) });
  const shown = visit && shop.data && offersFor(shop.data, visit);
  const experimentId = shown?.ofVariant.length ? shop.data?.experimentId : undefined;

  const productsShown = useEffectEvent(() =>
    (shown?.ofVariant ?? []).map(({ id }) => ({ type: 'PRODUCT_SHOWN', productId: id }) as const),
  );
  useEffect(() => {
    if (experimentId)
      reportToExperiment(experimentId, [{ type: 'CARD_SHOWN' }, ...productsShown()]);
  }, [experimentId]);

  function close() {
    if (experimentId) reportToExperiment(experimentId, [{ type: 'CLOSED_WITHOUT_BUYING' }]);
    shopVisit.set(undefined);
  }

  const wantsVip = shown?.wantsVip ?? visit?.goods === 'vip';
  return (
    <Sheet
      title={visit ? t(wantsVip ? 'wallet.becomeVip' : 'wallet.getCoins') : ''}
      opened={Boolean(visit)}
      onClose={close}
    >
      {visit && <Loaded query={shop}>{(data) => <Shop shop={data} visit={visit} />}</Loaded>}
    </Sheet>
  );
}

function Shop({ shop, visit }: { shop: Schemas['Shop']; visit: ShopVisit }) {
  const t = useWords();
  const money = useMoney();
  const { offers, suggested, ofVariant, wantsVip } = offersFor(shop, visit);
  const currencies = useCurrencies();
  const [chosenId, setChosenId] = useState<string>();
  const chosen = offers.find(({ id }) => id === chosenId) ?? suggested;
  const order = useAction(
    (body: Schemas['CreateOrderRequest'], header) =>
      dataOf(client.POST('/v1/orders', { params: { header }, body })),
    { onSuccess: goToCheckout },
  );
  if (!chosen) return <Empty icon={IconShoppingBagX} title={t('shop.empty')} />;
  // Nothing is offered until its price can be shown.
  if (!currencies.data) return <Loaded query={currencies}>{() => null}</Loaded>;

  const { sourcePage, sourceRef, videoId, missingCoins } = visit;
  const experiment = ofVariant.includes(chosen) && {
    experimentId: shop.experimentId,
    experimentVariant: shop.variant,
  };
  const buy = () =>
    order.mutate({
      productId: chosen.id,
      sourcePage,
      sourceRef,
      videoId,
      sessionId,
      ...experiment,
    });

  return (
    <>
      <OfferCard
        shop={shop}
        skinned={ofVariant.length > 0}
        vip={wantsVip}
        pitch={
          missingCoins
            ? t('shop.missing', { count: missingCoins })
            : t(wantsVip ? 'shop.vipPitch' : 'shop.coinsPitch')
        }
        offers={offers}
        chosen={chosen}
        onChoose={setChosenId}
      />
      <Button
        size="lg"
        flex="none"
        color={wantsVip ? 'yellow.4' : undefined}
        loading={order.isPending}
        onClick={buy}
      >
        {t('shop.buy', { price: money(chosen.amountMinor ?? 0, chosen.currency ?? 'XXX') })}
      </Button>
      <Text size="xs" c="dimmed" ta="center">
        {t('shop.once')}
      </Text>
    </>
  );
}
