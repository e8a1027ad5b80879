import { Stack } from '@mantine/core';
import { Page } from '../components/Page';
import { Tabs } from '../components/Tabs';
import { useHasRole } from '../roles';
import { useT } from '../translations';
import { Adjustments } from './Adjustments';
import { Queue } from './Queue';
import { FindViewerPage } from './ViewerPage';

export default function Feed() {
  const t = useT();
  const seesViewers = useHasRole()('EDITOR', 'SUPPORT');
  return (
    <Page title={t('feed.title')} hint={t('feed.hint')}>
      <Tabs
        tabs={[
          { value: 'queue', label: t('feed.queue'), content: <Queue /> },
          seesViewers && {
            value: 'viewer',
            label: t('feed.viewerPage'),
            content: <FindViewerPage />,
          },
          {
            value: 'boosts',
            label: t('feed.boosts'),
            content: (
              <Stack>
                <Adjustments />
              </Stack>
            ),
          },
        ]}
      />
    </Page>
  );
}
