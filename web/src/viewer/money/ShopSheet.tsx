import { Button, Text } from '@mantine/core';
import { IconShoppingBagX } from '@tabler/icons-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { dataOf, randomId, type Schemas } from '../../shared/api';
import { useCurrencies, useMoney } from '../../shared/money';
import { Empty, Loaded } from '../../shared/states';
import { api, client } from '../backend/api';
import { useAction } from '../backend/use-action';
import { Sheet } from '../shell/Sheet';
import { useT } from '../translations';
import { goToCheckout } from './checkout';
import { reportToExperiment } from './experiment';
import { OfferCard } from './OfferCard';
import { offersFor } from './offers';
import { closeShop, useShopRequest, type ShopRequest } from './shop-request';

/** This id groups the orders of one visit to the app. */
const sessionId = randomId();

export function ShopSheet() {
  const t = useT();
  const request = useShopRequest();
  const shop = api.useQuery('get', '/v1/products', undefined, { enabled: Boolean(request) });
  const shown = request && shop.data && offersFor(shop.data, request);
  const experimentId = shown?.variantOffers.length ? shop.data?.experimentId : undefined;

  const productsShown = useEffectEvent(() =>
    (shown?.variantOffers ?? []).map(
      ({ id }) => ({ type: 'PRODUCT_SHOWN', productId: id }) as const,
    ),
  );
  useEffect(() => {
    if (!experimentId) return;
    reportToExperiment(experimentId, [{ type: 'CARD_SHOWN' }, ...productsShown()]);
    // Back closes the shop too. Leaving for the checkout unloads the page, so this does not run.
    return () => reportToExperiment(experimentId, [{ type: 'CLOSED_WITHOUT_BUYING' }]);
  }, [experimentId]);

  const wantsVip = shown?.wantsVip ?? request?.goods === 'vip';
  return (
    <Sheet
      title={request ? t(wantsVip ? 'wallet.becomeVip' : 'wallet.getCoins') : ''}
      opened={Boolean(request)}
      onClose={() => void closeShop()}
    >
      {request && <Loaded query={shop}>{(data) => <Shop shop={data} request={request} />}</Loaded>}
    </Sheet>
  );
}

function Shop({ shop, request }: { shop: Schemas['Shop']; request: ShopRequest }) {
  const t = useT();
  const money = useMoney();
  const { offers, suggested, variantOffers, wantsVip } = offersFor(shop, request);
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

  const { sourcePage, sourceRef, videoId, missingCoins } = request;
  const experiment = variantOffers.includes(chosen) && {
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
        usesVariantSkin={variantOffers.length > 0}
        vip={wantsVip}
        headline={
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
