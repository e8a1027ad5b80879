import { Alert, Button, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { hasCode, type ApiError } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { client } from '../backend/api';
import { forgetSession } from '../backend/session';
import { showError, useAction } from '../backend/use-action';
import { Sheet, type Openable } from '../shell/Sheet';
import { useT } from '../translations';
import { forgetViewer } from './sign-in';

type Losses = NonNullable<ApiError['losses']>;

export function DeleteAccountSheet(sheet: Openable) {
  const t = useT();
  return (
    <Sheet title={t('deletion.title')} {...sheet}>
      <Confirmation onCancel={sheet.onClose} />
    </Sheet>
  );
}

/** The server refuses the first request if something paid for would be lost, and says what. */
function Confirmation({ onCancel }: { onCancel: () => void }) {
  const t = useT();
  const [losses, setLosses] = useState<Losses>();
  const deletion = useAction(
    (confirm: boolean) => client.DELETE('/v1/me', { params: { query: { confirm } } }),
    {
      onSuccess() {
        notifications.show({ color: 'teal', message: t('deletion.done') });
        forgetSession();
        return forgetViewer();
      },
      onError(error) {
        if (hasCode(error, 'CONFIRMATION_REQUIRED') && error.losses) setLosses(error.losses);
        else showError(error);
      },
    },
  );

  return (
    <Stack>
      <Text size="sm">{t('deletion.warning')}</Text>
      {losses && <LossList losses={losses} />}
      {/* The buttons change places, so that a double tap cannot agree to the losses unread. */}
      <Stack style={{ flexDirection: losses ? 'column' : 'column-reverse' }}>
        <Button
          size="md"
          color="red"
          loading={deletion.isPending}
          onClick={() => deletion.mutate(losses !== undefined)}
        >
          {t(losses ? 'deletion.confirmLosses' : 'deletion.confirm')}
        </Button>
        <Button size="md" variant="default" data-autofocus onClick={onCancel}>
          {t('deletion.keep')}
        </Button>
      </Stack>
    </Stack>
  );
}

function LossList({ losses: { paidCoins, vipUntil, subscriptions } }: { losses: Losses }) {
  const t = useT();
  const format = useFormat();
  return (
    <Alert color="yellow">
      <Stack gap="xs">
        {paidCoins > 0 && <Text size="sm">{t('deletion.paidCoins', { count: paidCoins })}</Text>}
        {vipUntil && <Text size="sm">{t('deletion.vip', { date: format.date(vipUntil) })}</Text>}
        {subscriptions.map(({ expiresAt }, place) => (
          <Text key={place} size="sm">
            {t('deletion.subscription', { date: format.date(expiresAt) })}
          </Text>
        ))}
      </Stack>
    </Alert>
  );
}
