import { Button, Stack, Text, ThemeIcon } from '@mantine/core';
import { IconCoinFilled, IconCrown, IconLockFilled, IconTicket } from '@tabler/icons-react';
import { dataOf, hasCode, type Schemas } from '../../shared/api';
import { describeError } from '../../shared/describe-error';
import { openSignIn } from '../account/sign-in';
import { api, byId, client, refreshViewer, type Card } from '../backend/api';
import { showError, useAction } from '../backend/use-action';
import { useT } from '../translations';
import { openShop } from './shop-request';

/** Offers each way that `unlock` names. Any one of them opens the video. */
export function Paywall({ card, unlock }: { card: Card; unlock: Schemas['Unlock'] }) {
  const t = useT();
  const kind = card.drama ? 'episode' : 'video';
  const reason = unlock.coinPrice ? kind : 'vipOnly';
  const buyVip = () => openShop({ goods: 'vip', sourcePage: 'PAYWALL', videoId: card.id });

  return (
    <Stack
      component="section"
      aria-label={t('paywall.label')}
      w={264}
      mx="auto"
      mb={120}
      gap={10}
      ta="center"
    >
      <ThemeIcon size={56} radius="xl" color="rgba(255, 255, 255, 0.14)" c="var(--gold)" mx="auto">
        <IconLockFilled size={26} />
      </ThemeIcon>
      <Text fz={19} fw={700} mb={6}>
        {t(`paywall.${reason}`)}
      </Text>
      {unlock.freeTrial && <FreeView videoId={card.id} />}
      {unlock.coinPrice ? <CoinOffers card={card} price={unlock.coinPrice} /> : null}
      {unlock.vip && (
        <Button size="md" color="yellow.4" leftSection={<IconCrown size={20} />} onClick={buyVip}>
          {t('wallet.becomeVip')}
        </Button>
      )}
      {unlock.coinPrice ? <Balance /> : null}
      <GuestHint />
    </Stack>
  );
}

function FreeView({ videoId }: { videoId: string }) {
  const t = useT();
  const left = api.useQuery('get', '/v1/free-trial').data?.remaining;
  const spend = useAction(() => client.POST('/v1/free-trial/consume', { body: { videoId } }), {
    onSuccess: refreshViewer,
  });
  return (
    <Button
      size="md"
      leftSection={<IconTicket size={20} />}
      loading={spend.isPending || left === undefined}
      onClick={() => spend.mutate()}
    >
      {t('paywall.freeView', { left: left ?? 0 })}
    </Button>
  );
}

interface Purchase {
  of: 'videos' | 'dramas';
  id: string;
  /** The price on the button. If it has changed since, nothing is spent. */
  expectedCoins: number;
}

function CoinOffers({ card, price }: { card: Card; price: number }) {
  const t = useT();
  const dramaId = card.drama?.id ?? '';
  const quote = api.useQuery('get', '/v1/dramas/{id}/unlock', byId(dramaId), {
    enabled: dramaId !== '',
  });
  const rest = quote.data;
  const coins = api.useQuery('get', '/v1/wallet').data?.coins;
  const getCoins = (missingCoins?: number) =>
    openShop({ goods: 'coins', sourcePage: 'PAYWALL', videoId: card.id, missingCoins });

  const unlock = useAction(
    ({ of, id, expectedCoins }: Purchase, header) =>
      dataOf(
        client.POST(`/v1/${of}/{id}/unlock`, {
          params: { path: { id }, header },
          body: { expectedCoins },
        }),
      ),
    {
      onSuccess: refreshViewer,
      onError(error) {
        if (hasCode(error, 'INSUFFICIENT_COINS')) getCoins();
        else showError(error);
        return refreshViewer();
      },
    },
  );
  const offer = (purchase: Purchase) => ({
    size: 'md',
    disabled: unlock.isPending,
    loading: unlock.isPending && unlock.variables.of === purchase.of,
    onClick() {
      const missing = purchase.expectedCoins - (coins ?? Infinity);
      if (missing > 0) getCoins(missing);
      else unlock.mutate(purchase);
    },
  });

  // Nobody should be sent to buy coins for what is no longer sold.
  if (hasCode(quote.error, 'SALE_ENDED'))
    return <Text size="sm">{describeError(quote.error)}</Text>;
  return (
    <>
      <Button
        {...offer({ of: 'videos', id: card.id, expectedCoins: price })}
        leftSection={<IconCoinFilled size={20} />}
      >
        {t('paywall.unlock', { count: price })}
      </Button>
      {rest && rest.videoIds.length > 1 && (
        <Button
          {...offer({ of: 'dramas', id: dramaId, expectedCoins: rest.expectedCoins })}
          color="rgba(255, 255, 255, 0.18)"
          c="white"
        >
          {t('paywall.unlockAll', { episodes: rest.videoIds.length, price: rest.expectedCoins })}
        </Button>
      )}
    </>
  );
}

function Balance() {
  const t = useT();
  const wallet = api.useQuery('get', '/v1/wallet').data;
  return (
    <Text size="sm" c="dark.1" mih="1lh">
      {wallet && t('paywall.balance', { count: wallet.coins })}
    </Text>
  );
}

/** A guest has no free views, and may have bought this under an account. */
function GuestHint() {
  const t = useT();
  if (!api.useQuery('get', '/v1/me').data?.isGuest) return null;
  return (
    <Button variant="transparent" c="white" td="underline" size="compact-sm" onClick={openSignIn}>
      {t('paywall.signIn')}
    </Button>
  );
}
