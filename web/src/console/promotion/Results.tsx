import { Alert, Stack, Text } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { dataOf, type Schemas } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { useMoney } from '../../shared/money';
import { Loaded } from '../../shared/states';
import { asJson, byId, client } from '../api';
import { CsvDownload } from '../components/CsvDownload';
import { Panel } from '../components/Page';
import { Table } from '../components/Table';
import { useT } from '../translations';
import { FeedResults } from './FeedResults';
import { Intervals } from './Intervals';

type Report = Schemas['ExperimentReport'];

const PATH = '/v1/admin/experiments/{id}/report';

const isOfFeed = ({ variants }: Report) => variants.some(({ feed }) => feed);

export function Results({ id }: { id: string }) {
  const report = useQuery({
    queryKey: ['results', id],
    queryFn: () => dataOf(asJson(client.GET(PATH, byId(id)))),
  });
  return (
    <Loaded query={report}>
      {(report) => (
        <Stack>
          <SampleRatio report={report} />
          {isOfFeed(report) ? <FeedResults report={report} /> : <Differences report={report} />}
          <Counts report={report} />
        </Stack>
      )}
    </Loaded>
  );
}

function SampleRatio({ report: { sampleRatioP, sampleRatioAlarm } }: { report: Report }) {
  const t = useT();
  if (sampleRatioP == null) return null;
  const p = sampleRatioP < 0.001 ? '< 0.001' : `= ${sampleRatioP.toFixed(3)}`;
  return sampleRatioAlarm ? (
    <Alert color="red" icon={<IconAlertTriangle />} title={t('experiments.alarm')}>
      {t('experiments.alarmHint', { p })}
    </Alert>
  ) : (
    <Text size="sm" c="dimmed">
      {t('experiments.noAlarm', { p })}
    </Text>
  );
}

function Differences({ report: { variants, confidence, sampleRatioAlarm } }: { report: Report }) {
  const t = useT();
  const format = useFormat();
  const money = useMoney();
  const hint = t('experiments.intervalHint', { confidence: format.percent(confidence) });
  const currencies = variants[0]?.revenue.map(({ currency }) => currency) ?? [];
  return (
    <>
      <Panel title={t('experiments.conversion')} hint={hint}>
        <Intervals
          isSuspect={sampleRatioAlarm}
          print={(share) => t('experiments.points', { points: (share * 100).toFixed(1) })}
          rows={variants.map(({ key, conversion, conversionDifference }) => ({
            key,
            figure: format.percent(conversion),
            difference: conversionDifference,
          }))}
        />
      </Panel>
      {currencies.map((currency) => (
        <Panel key={currency} title={t('experiments.revenue', { currency })} hint={hint}>
          <Intervals
            isSuspect={sampleRatioAlarm}
            print={(minor) => money(minor, currency)}
            rows={variants.map(({ key, revenue }) => {
              const own = revenue.find((one) => one.currency === currency);
              return {
                key,
                figure: money(own?.perExposedMinor ?? 0, currency),
                difference: own?.difference,
              };
            })}
          />
        </Panel>
      ))}
    </>
  );
}

function Counts({ report }: { report: Report }) {
  const { experimentId: id, variants } = report;
  const t = useT();
  const format = useFormat();
  const money = useMoney();
  const both = ({ people, times }: Schemas['Occurrences']) =>
    `${format.number(people)} / ${format.number(times)}`;
  const download = (
    <CsvDownload
      read={() =>
        client.GET(PATH, { params: { path: { id }, query: { format: 'CSV' } }, parseAs: 'blob' })
      }
    />
  );
  return (
    <Panel
      flush
      title={t('experiments.counts')}
      hint={isOfFeed(report) ? undefined : t('experiments.countsHint')}
      actions={download}
    >
      <Table<Report['variants'][number]>
        rows={variants}
        columns={{
          key: ({ key, percent }) => `${key} (${percent}%)`,
          exposed: (variant) => format.number(variant.exposed),
          ...(!isOfFeed(report) && {
            cardShown: (variant) => both(variant.cardShown),
            productShown: (variant) => both(variant.productShown),
            closedWithoutBuying: (variant) => both(variant.closedWithoutBuying),
            ordersCreated: (variant) => both(variant.ordersCreated),
            ordersPaid: (variant) => both(variant.ordersPaid),
            ordersRefunded: (variant) => both(variant.ordersRefunded),
            net: ({ revenue }) =>
              revenue.map(({ netMinor, currency }) => money(netMinor, currency)).join(' + '),
          }),
        }}
      />
    </Panel>
  );
}
