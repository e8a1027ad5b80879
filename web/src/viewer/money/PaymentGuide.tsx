import { Button, CloseButton, Group, Image, Paper, Stack, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { randomId } from '../../shared/api';
import { openSignIn } from '../account/sign-in';
import { api, client, inBackground } from '../backend/api';
import { CardTile, Tiles } from '../discover/Tiles';
import { useT } from '../translations';
import { openShop, type ShopRequest } from './shop-request';

/** The scenes whose prompt the viewer has closed during this visit. */
const useDismissedScenes = create<Record<string, boolean>>(() => ({}));

interface PaymentGuideProps {
  scene: 'HOME_NEW_USER_FREE_TRIAL' | 'VIP_CONTENT_UPDATE';
  sourcePage: ShopRequest['sourcePage'];
}

/** An experiment may keep a guide's product from this viewer, who must not be promised its price. */
function useIsOnSale(productId: string | null | undefined) {
  const shop = api.useQuery('get', '/v1/products', undefined, { enabled: Boolean(productId) }).data;
  if (!productId) return true;
  return [...(shop?.items ?? []), ...(shop?.otherItems ?? [])].some(({ id }) => id === productId);
}

/**
 * Shows the purchase prompt that staff have set for a scene. The server decides who sees it, and
 * how often.
 */
export function PaymentGuide({ scene, sourcePage }: PaymentGuideProps) {
  const t = useT();
  const [eventId] = useState(randomId);
  const isGuest = api.useQuery('get', '/v1/me').data?.isGuest;
  // Recording the impression may turn `show` off, so the guide is not refetched while it is on
  // screen.
  const guide = api.useQuery(
    'get',
    '/v1/payment-guides/{scene}',
    { params: { path: { scene } } },
    { staleTime: 'static', gcTime: 0 },
  ).data;
  const isDismissed = useDismissedScenes((dismissed) => dismissed[scene]);
  const isOnSale = useIsOnSale(guide?.productId);
  const { configId, contentVersion } = guide?.show && isOnSale && !isDismissed ? guide : {};

  useEffect(() => {
    if (!configId || !contentVersion) return;
    const body = { configId, contentVersion, eventId };
    inBackground(
      client.POST('/v1/payment-guides/{scene}/impressions', { params: { path: { scene } }, body }),
    );
  }, [scene, configId, contentVersion, eventId]);

  if (!guide || !configId) return null;

  const dismiss = () => useDismissedScenes.setState({ [scene]: true });
  const accept = () => {
    // Free views are for those who have signed in.
    if (scene === 'HOME_NEW_USER_FREE_TRIAL' && isGuest) openSignIn();
    else
      openShop({
        goods: 'vip',
        sourcePage,
        sourceRef: configId,
        productId: guide.productId ?? undefined,
      });
    dismiss();
  };

  return (
    <Paper
      component="aside"
      aria-label={guide.title}
      p="md"
      radius="lg"
      bg="linear-gradient(135deg, #5c4014, #241a0e)"
    >
      <Stack gap="sm">
        <Group wrap="nowrap" align="start" gap="sm">
          {guide.imageUrl && <Image src={guide.imageUrl} alt="" w={48} h={48} radius="md" />}
          <div style={{ flex: 1 }}>
            <Text fw={700} c="var(--gold)">
              {guide.title}
            </Text>
            <Text size="sm">{guide.text}</Text>
          </div>
          <CloseButton aria-label={t('close')} onClick={dismiss} />
        </Group>
        {guide.videos.length > 0 && (
          <Tiles row>
            {guide.videos.map((card) => (
              <CardTile key={card.id} card={card} />
            ))}
          </Tiles>
        )}
        <Button color="yellow.4" maw={360} onClick={accept}>
          {guide.buttonText || t('wallet.becomeVip')}
        </Button>
      </Stack>
    </Paper>
  );
}
