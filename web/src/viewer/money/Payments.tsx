import { Group, Text } from '@mantine/core';
import { byCursor } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { useMoney } from '../../shared/money';
import { api } from '../backend/api';
import { Section } from '../shell/Page';
import { PagedList } from '../shell/PagedList';
import { useT } from '../translations';

/** Lists what the viewer paid money for. VIP moves no coins, so the statement cannot show it. */
export function Payments() {
  const t = useT();
  const format = useFormat();
  const money = useMoney();
  const orders = api.useInfiniteQuery('get', '/v1/orders', {}, byCursor);

  return (
    <PagedList query={orders} empty={null}>
      {(items) => {
        const paid = items.filter(({ status }) => status === 'PAID' || status === 'REFUNDED');
        if (paid.length === 0) return null;
        return (
          <Section title={t('statement.payments')}>
            {paid.map(({ id, title, status, paidAt, createdAt, amountMinor, currency }) => (
              <Group key={id} justify="space-between" wrap="nowrap">
                <div>
                  <Text size="sm" fw={600}>
                    {title}
                  </Text>
                  <Text size="xs" c="dimmed">
                    {format.dateTime(paidAt ?? createdAt)}
                    {status === 'REFUNDED' && ` · ${t('statement.refunded')}`}
                  </Text>
                </div>
                <Text fw={700} flex="none">
                  {money(amountMinor, currency)}
                </Text>
              </Group>
            ))}
          </Section>
        );
      }}
    </PagedList>
  );
}
