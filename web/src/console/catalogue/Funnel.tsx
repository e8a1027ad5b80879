import { BarChart } from '@mantine/charts';
import { Box } from '@mantine/core';
import { asJson, byId, client } from '../api';
import { Percent } from '../components/cells';
import { CsvDownload } from '../components/CsvDownload';
import { Panel } from '../components/Page';
import { ListTable } from '../components/Table';
import { useList } from '../components/use-list';
import { useT } from '../translations';

const PATH = '/v1/admin/dramas/{id}/funnel';

export default function Funnel({ id }: { id: string }) {
  const t = useT();
  const steps = useList(['funnel', id], () => asJson(client.GET(PATH, byId(id))));
  const start = steps.data?.find(({ episodeNumber }) => episodeNumber > 0)?.reached;
  const download = (
    <CsvDownload
      read={() =>
        client.GET(PATH, { params: { path: { id }, query: { format: 'CSV' } }, parseAs: 'blob' })
      }
    />
  );
  return (
    <Panel flush title={t('dramas.funnel')} hint={t('dramas.funnelHint')} actions={download}>
      {steps.data?.some(({ reached }) => reached > 0) && (
        <Box p="md">
          <BarChart
            h={240}
            data={steps.data}
            dataKey="episodeNumber"
            withLegend
            maxBarWidth={48}
            yAxisProps={{ allowDecimals: false }}
            series={[
              { name: 'reached', label: t('labels.reached'), color: 'indigo.5' },
              { name: 'unlocked', label: t('labels.unlocked'), color: 'brand.5' },
            ]}
          />
        </Box>
      )}
      <ListTable
        list={steps}
        empty={t('dramas.noEpisodes')}
        columns={{
          episode: ({ episodeNumber }) =>
            episodeNumber ? String(episodeNumber) : t('dramas.trailer'),
          reached: (step) => step.reached,
          retention: ({ reached }) => <Percent share={start ? reached / start : 0} />,
          unlocked: (step) => step.unlocked,
        }}
      />
    </Panel>
  );
}
