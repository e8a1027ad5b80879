import { AreaChart } from '@mantine/charts';
import { SegmentedControl, SimpleGrid } from '@mantine/core';
import { IconChartLine } from '@tabler/icons-react';
import { use } from 'react';
import { TimeZone, useFormat } from '../../shared/format';
import { useMoney } from '../../shared/money';
import { Empty, Loaded } from '../../shared/states';
import { client, hooks } from '../api';
import { TitleCell } from '../components/cells';
import { Page, Panel } from '../components/Page';
import { StatTile } from '../components/StatTile';
import { ListTable } from '../components/Table';
import { useParamOption } from '../components/url-state';
import { useList } from '../components/use-list';
import { useDayName, useLastDays, type Days } from '../money/days';
import { RevenueChart, totalsOf, useRevenue } from '../money/RevenueChart';
import { useHasRole } from '../roles';
import { useT } from '../translations';
import { WorkQueues } from './WorkQueues';

export default function Overview() {
  const timeZone = use(TimeZone);
  const t = useT();
  const seesRevenue = useHasRole()('EDITOR', 'SUPPORT');
  const spans = [30, 7, 90].map((count) => ({ value: String(count), label: t('days', { count }) }));
  const [span, setSpan] = useParamOption('days', spans);
  const days = useLastDays(Number(span), timeZone);
  const period = (
    <SegmentedControl
      aria-label={t('overview.period')}
      data={spans.toSorted((a, b) => Number(a.value) - Number(b.value))}
      value={span}
      onChange={setSpan}
    />
  );
  return (
    <Page title={t('overview.title')} actions={period}>
      <div className="tiles">
        <AudienceTiles days={days} />
        {seesRevenue && <RevenueTile days={days} />}
      </div>
      <SimpleGrid cols={{ base: 1, md: seesRevenue ? 2 : 1 }}>
        <Panel title={t('overview.audience')}>
          <AudienceChart days={days} />
        </Panel>
        {seesRevenue && (
          <Panel title={t('revenue.daily')}>
            <RevenueChart days={days} />
          </Panel>
        )}
      </SimpleGrid>
      <WorkQueues />
      <Trending />
    </Page>
  );
}

const useTotals = (days: Days) =>
  hooks.useQuery(
    'get',
    '/v1/admin/daily-totals',
    { params: { query: days } },
    {
      select: ({ items }) => items.toSorted((a, b) => a.day.localeCompare(b.day)),
    },
  );

function AudienceTiles({ days }: { days: Days }) {
  const t = useT();
  const format = useFormat();
  const { data, error } = useTotals(days);
  const sum = (figure: 'views' | 'viewers' | 'stayMs') =>
    data?.reduce((sum, day) => sum + day[figure], 0) ?? 0;
  const tile = (figure: number) => ({
    error,
    value: data && format.number(Number(figure.toFixed(1))),
  });
  return (
    <>
      <StatTile label={t('labels.views')} {...tile(sum('views'))} />
      <StatTile
        label={t('overview.dailyViewers')}
        {...tile(sum('viewers') / (data?.length || 1))}
      />
      <StatTile label={t('overview.hours')} {...tile(sum('stayMs') / 3_600_000)} />
    </>
  );
}

function RevenueTile({ days }: { days: Days }) {
  const t = useT();
  const money = useMoney();
  const { data, error } = useRevenue('DAY', days);
  const [main = '0', ...others] = totalsOf(data ?? []).map(({ netMinor, currency }) =>
    money(netMinor, currency),
  );
  return (
    <StatTile
      label={t('labels.net')}
      value={data && main}
      error={error}
      note={others.map((sum) => `+ ${sum}`).join(' ')}
      to="/revenue"
    />
  );
}

function AudienceChart({ days }: { days: Days }) {
  const t = useT();
  const format = useFormat();
  const dayName = useDayName();
  return (
    <Loaded query={useTotals(days)}>
      {(totals) =>
        totals.length === 0 ? (
          <Empty icon={IconChartLine} title={t('overview.noDays')} />
        ) : (
          <AreaChart
            h={240}
            dataKey="day"
            data={totals.map((total) => ({ ...total, day: dayName(total.day) }))}
            series={[
              { name: 'views', label: t('labels.views'), color: 'indigo.5' },
              { name: 'viewers', label: t('labels.viewers'), color: 'teal.6' },
            ]}
            valueFormatter={format.number}
            withLegend
            withDots={totals.length < 8}
            xAxisProps={{ minTickGap: 32 }}
            yAxisProps={{ width: 'auto', allowDecimals: false }}
          />
        )
      }
    </Loaded>
  );
}

function Trending() {
  const t = useT();
  const cards = useList(['trending'], () =>
    client.GET('/v1/trending', { params: { query: { limit: 5 } } }),
  );
  return (
    <Panel flush title={t('overview.trending')}>
      <ListTable
        list={{ ...cards, more: undefined }}
        empty={t('overview.noTrending')}
        columns={{
          title: ({ id, title, drama, coverUrl }) => (
            <TitleCell
              id={id}
              title={drama?.title ?? title}
              picture={coverUrl ?? null}
              to={`/videos/${id}`}
            />
          ),
          likes: (card) => card.likeCount,
          comments: (card) => card.commentCount,
          shares: (card) => card.shareCount,
        }}
      />
    </Panel>
  );
}
