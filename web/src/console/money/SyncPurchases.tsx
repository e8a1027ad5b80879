import { Alert, Stack } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { dataOf, type Schemas } from '../../shared/api';
import { client } from '../api';
import { ActionButton } from '../components/ActionButton';
import { Dialog } from '../components/Dialog';
import { Table } from '../components/Table';
import { useT } from '../translations';
import { paymentColumns } from './payment-columns';

interface Props {
  userId: string;
  /** An order to ask about whatever its age, besides the recent ones. */
  orderId?: string;
}

/** Asks the providers what a user has bought, and says what changed and what needs a person. */
export function SyncPurchases({ userId, orderId }: Props) {
  const t = useT();
  const [flagged, setFlagged] = useState<Schemas['Payment'][]>([]);

  const sync = async () => {
    const params = { path: { id: userId }, query: { orderId } };
    const result = await dataOf(client.POST('/v1/admin/users/{id}/purchase-sync', { params }));
    const announce = (message: string) => notifications.show({ color: 'teal', message });
    if (result.granted > 0) announce(t('users.synced', { granted: result.granted }));
    if (result.takenBack > 0) announce(t('users.takenBack', { takenBack: result.takenBack }));
    if (result.granted + result.takenBack + result.flagged.length === 0) {
      announce(t('users.nothingToSync'));
    }
    setFlagged(result.flagged);
  };

  return (
    <>
      <ActionButton run={sync}>{t('users.sync')}</ActionButton>
      <Dialog
        wide
        title={t('users.sync')}
        opened={flagged.length > 0}
        onClose={() => setFlagged([])}
      >
        <Stack>
          <Alert color="yellow">{t('users.syncFlagged', { count: flagged.length })}</Alert>
          <Table rows={flagged} columns={paymentColumns} />
        </Stack>
      </Dialog>
    </>
  );
}
