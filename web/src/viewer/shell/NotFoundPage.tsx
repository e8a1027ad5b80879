import { Button } from '@mantine/core';
import { IconMapOff } from '@tabler/icons-react';
import { Link } from 'wouter';
import { Empty } from '../../shared/states';
import { useT } from '../translations';
import { Page } from './Page';

export function NotFoundPage() {
  const t = useT();
  return (
    <Page title={t('notFound')} header={<span />}>
      <Empty icon={IconMapOff} title={t('notFound')}>
        <Button component={Link} href="/">
          {t('startWatching')}
        </Button>
      </Empty>
    </Page>
  );
}
