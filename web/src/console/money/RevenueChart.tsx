import { BarChart } from '@mantine/charts';
import { Stack } from '@mantine/core';
import { IconChartBar } from '@tabler/icons-react';
import { useMoney } from '../../shared/money';
import { Empty, Loaded } from '../../shared/states';
import { asJson, client, type ItemOf } from '../api';
import { useList } from '../components/use-list';
import { useT, type EnumValue } from '../translations';
import { eachDay, useDayName, type Days } from './days';

export const useRevenue = (by: EnumValue<'Grouping'>, days: Days) =>
  useList(['revenue', by, days], () =>
    asJson(client.GET('/v1/admin/revenue', { params: { query: { by, ...days } } })),
  );

/** Sums the revenue of each currency separately, and puts the one with the most payments first. */
export function totalsOf(rows: ItemOf<'List_RevenueRow'>[]) {
  const totals = [...new Set(rows.map(({ currency }) => currency))].map((currency) => {
    const own = rows.filter((row) => row.currency === currency);
    const sum = (figure: 'payments' | 'netMinor' | 'refundedMinor') =>
      own.reduce((sum, row) => sum + row[figure], 0);
    return {
      currency,
      payments: sum('payments'),
      netMinor: sum('netMinor'),
      refundedMinor: sum('refundedMinor'),
    };
  });
  return totals.sort((a, b) => b.payments - a.payments);
}

/** Draws net revenue by day, in one chart for each currency. */
export function RevenueChart({ days }: { days: Days }) {
  const t = useT();
  const money = useMoney();
  const dayName = useDayName();
  return (
    <Loaded query={useRevenue('DAY', days)}>
      {(rows) => (
        <Stack>
          {rows.length === 0 && <Empty icon={IconChartBar} title={t('revenue.empty')} />}
          {totalsOf(rows).map(({ currency }) => (
            <BarChart
              key={currency}
              h={240}
              dataKey="day"
              data={eachDay(days).map((day) => ({
                day: dayName(day),
                net:
                  rows.find((row) => row.key === day && row.currency === currency)?.netMinor ?? 0,
              }))}
              series={[{ name: 'net', label: t('labels.net'), color: 'brand.5' }]}
              valueFormatter={(minor) => money(minor, currency)}
              barProps={{ radius: [3, 3, 0, 0] }}
              xAxisProps={{ minTickGap: 32 }}
              yAxisProps={{ width: 'auto' }}
            />
          ))}
        </Stack>
      )}
    </Loaded>
  );
}
