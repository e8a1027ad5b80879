import { Button, Loader, Text } from '@mantine/core';
import { IconCircleCheck, IconClockX, IconHourglass, IconReceiptRefund } from '@tabler/icons-react';
import { useMoney } from '../../shared/money';
import { Empty, Loaded } from '../../shared/states';
import { api, byId, client, refreshViewer } from '../backend/api';
import { useAction } from '../backend/use-action';
import { Page } from '../shell/Page';
import { useT } from '../translations';
import { goToCheckout, leaveOrder } from './checkout';

const ICONS = {
  PENDING: IconHourglass,
  EXPIRED: IconClockX,
  PAID: IconCircleCheck,
  REFUNDED: IconReceiptRefund,
};

/**
 * Shows an order. The checkout returns here whether or not it was paid, so only the order's status
 * counts.
 */
export function OrderPage({ id }: { id: string }) {
  const t = useT();
  const money = useMoney();
  const order = api.useQuery('get', '/v1/orders/{id}', byId(id), {
    // The provider's callback takes a moment, so a pending order is polled, less and less often.
    refetchInterval: ({ state }) =>
      state.data?.status === 'PENDING' && Math.min(500 * state.dataUpdateCount, 15_000),
  });
  // Syncing makes the server ask the provider, in case the callback was lost.
  const sync = useAction(() => client.POST('/v1/purchases/sync'), { onSuccess: refreshViewer });

  return (
    <Page title={t('order.title')} narrow>
      <Loaded query={order}>
        {(data) => (
          <div role="status">
            <Empty
              icon={ICONS[data.status]}
              color={data.status === 'PAID' ? 'teal' : undefined}
              title={t(`order.${data.status}`)}
              hint={`${data.title} · ${money(data.amountMinor, data.currency)}`}
            >
              {data.status === 'PAID' && data.refundedMinor ? (
                <Text size="sm">
                  {t('order.partRefund', { amount: money(data.refundedMinor, data.currency) })}
                </Text>
              ) : null}
              {data.status === 'PENDING' && (
                <>
                  <Loader type="dots" color="gray" />
                  {data.isProcessing ? (
                    <Text size="sm">{t('order.processing')}</Text>
                  ) : (
                    <Button w={240} size="md" onClick={() => goToCheckout(data)}>
                      {t('order.pay')}
                    </Button>
                  )}
                  <Button
                    w={240}
                    size="md"
                    variant="default"
                    loading={sync.isPending}
                    onClick={() => sync.mutate()}
                  >
                    {t('order.sync')}
                  </Button>
                  {sync.isSuccess && (
                    <Text size="sm" maw={320}>
                      {t('order.notReceived')}
                    </Text>
                  )}
                </>
              )}
              <Button
                onClick={() => leaveOrder(data)}
                w={240}
                mt="xs"
                size="md"
                variant={data.status === 'PENDING' ? 'subtle' : 'filled'}
              >
                {t(data.status === 'PENDING' ? 'order.later' : 'order.continue')}
              </Button>
            </Empty>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
