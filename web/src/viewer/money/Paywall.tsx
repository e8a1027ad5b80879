import { Button, Text, ThemeIcon } from '@mantine/core';
import { IconCrown, IconLockFilled, IconTicket } from '@tabler/icons-react';
import type { Schemas } from '../../shared/api';
import { Loading } from '../../shared/states';
import { openSignIn } from '../account/sign-in';
import { api, client, refreshViewer, type Card } from '../backend/api';
import { useAction } from '../backend/use-action';
import { useEpisodeName } from '../drama/use-episodes';
import type { Mode } from '../player/use-playback';
import { useT } from '../translations';
import { AutoUnlockSwitch, useAutoUnlock } from './AutoUnlock';
import { CoinOffers } from './CoinOffers';
import css from './Money.module.css';
import { openShop } from './shop-request';

interface PaywallProps {
  card: Card;
  mode: Mode;
  unlock: Schemas['UnlockOptions'];
}

/** Offers each way that `unlock` names. Any one of them opens the video. */
export function Paywall({ card, mode, unlock }: PaywallProps) {
  const t = useT();
  const episodeName = useEpisodeName();
  const price = unlock.coinPrice ?? 0;
  const isPaidEpisode = Boolean(card.drama) && price > 0;
  // Coming across an episode in a feed must never spend coins.
  const isUnlocking = useAutoUnlock(card, isPaidEpisode && mode === 'watch');
  const kind = card.drama ? 'episode' : 'video';
  const buyVip = () => openShop({ goods: 'vip', sourcePage: 'PAYWALL', videoId: card.id });

  if (isUnlocking) return <Loading />;
  return (
    <section className={css.paywall} aria-label={t('paywall.label')} data-paywall>
      <div className={css.ways}>
        <ThemeIcon
          className={css.lock}
          size={56}
          radius="xl"
          color="rgba(255, 255, 255, 0.14)"
          c="var(--gold)"
          mx="auto"
        >
          <IconLockFilled size={26} />
        </ThemeIcon>
        <Text fz={19} fw={700} mb={6} component="h3">
          {t(price > 0 ? `paywall.${kind}` : 'paywall.vipOnly', { name: episodeName(card) })}
        </Text>
        {unlock.freeTrial && <FreeView videoId={card.id} />}
        {price > 0 && <CoinOffers card={card} mode={mode} price={price} />}
        {unlock.vip && (
          <Button size="md" color="yellow.4" leftSection={<IconCrown size={20} />} onClick={buyVip}>
            {t('wallet.becomeVip')}
          </Button>
        )}
        {isPaidEpisode && <AutoUnlockSwitch />}
        {price > 0 && <Balance />}
        <GuestHint isVipVideo={card.access === 'VIP'} />
      </div>
    </section>
  );
}

function FreeView({ videoId }: { videoId: string }) {
  const t = useT();
  const left = api.useQuery('get', '/v1/free-trial').data?.remaining;
  const spend = useAction(() => client.POST('/v1/free-trial/consume', { body: { videoId } }), {
    onSuccess: refreshViewer,
  });
  return (
    <>
      <Button
        size="md"
        leftSection={<IconTicket size={20} />}
        loading={spend.isPending || left === undefined}
        onClick={() => spend.mutate()}
      >
        {t('paywall.freeView', { left: left ?? 0 })}
      </Button>
      <Text size="xs" c="dark.1">
        {t('paywall.freeViewLasts')}
      </Text>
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
function GuestHint({ isVipVideo }: { isVipVideo: boolean }) {
  const t = useT();
  const isGuest = api.useQuery('get', '/v1/me').data?.isGuest ?? false;
  const freeViews = api.useQuery('get', '/v1/free-trial', undefined, {
    enabled: isGuest && isVipVideo,
  });
  const count = (isVipVideo && freeViews.data?.totalWatchCount) || 0;
  if (!isGuest) return null;
  return (
    <>
      {count > 0 && <Text size="sm">{t('paywall.signInForFreeViews', { count })}</Text>}
      <Button
        variant="transparent"
        c="white"
        td="underline"
        size="compact-sm"
        onClick={() => openSignIn()}
      >
        {t(count > 0 ? 'signIn.title' : 'paywall.signIn')}
      </Button>
    </>
  );
}
