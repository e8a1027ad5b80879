import { useQuery } from '@tanstack/react-query';
import { dataOf, hasCode } from '../../shared/api';
import { client } from '../api';
import { Code, Money, UserLink } from '../components/cells';
import { EnumBadge } from '../components/EnumBadge';
import { DescriptionList, Panel } from '../components/Page';
import { useT } from '../translations';
import { SyncPurchases } from './SyncPurchases';

/** Finds a purchase by the id of its order, transaction or checkout. It is `null` if there is none. */
export async function findPurchase(q: string) {
  try {
    return await dataOf(client.GET('/v1/admin/purchase-search', { params: { query: { q } } }));
  } catch (error) {
    if (hasCode(error, 'NOT_FOUND', 'INVALID_INPUT')) return null;
    throw error;
  }
}

export const usePurchase = (q: string | undefined) =>
  useQuery({ queryKey: ['purchase', q], queryFn: () => (q ? findPurchase(q) : null) });

type Purchase = NonNullable<Awaited<ReturnType<typeof findPurchase>>>;

export function Buyer({ purchase: { userId, order } }: { purchase: Purchase }) {
  const t = useT();
  return (
    <Panel
      title={t('payments.buyer')}
      actions={userId && <SyncPurchases userId={userId} orderId={order?.id} />}
    >
      <DescriptionList
        of={{
          user: userId ? <UserLink id={userId} /> : t('payments.unknownBuyer'),
          orderId: order && <Code>{order.id}</Code>,
          productId: order?.title,
          price: order && <Money minor={order.amountMinor} currency={order.currency} />,
          status: order && <EnumBadge of="OrderStatus" value={order.status} />,
        }}
      />
    </Panel>
  );
}
