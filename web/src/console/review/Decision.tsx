import { Group, Stack, Text } from '@mantine/core';
import { use } from 'react';
import type { Schemas } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { byId, client } from '../api';
import { ActionButton } from '../components/ActionButton';
import { DialogButton } from '../components/Dialog';
import { Panel } from '../components/Page';
import { Form, typedFields } from '../form';
import { CurrentMember, nameOfActor, useHasRole } from '../roles';
import { useT } from '../translations';

const Field = typedFields<Schemas['ReviewDecision']>();

/**
 * Shows the reviewer's buttons. Each request names the revision on screen, so the server refuses it
 * if the submission has been edited since.
 */
export function Decision({ review: { id, step, revision, claim } }: { review: Schemas['Review'] }) {
  const t = useT();
  const format = useFormat();
  const { actor } = use(CurrentMember);
  const mayDecide = useHasRole()('REVIEWER');
  const atRevision = { ...byId(id), body: { revision } };
  const decide = (approve: boolean, reason?: string) =>
    client.POST('/v1/admin/reviews/{id}/decision', {
      ...byId(id),
      body: { approve, reason, revision },
    });

  if (step === 'FAILED') {
    return (
      <Panel title={t('reviews.decision')} hint={t('reviews.retryHint')}>
        <ActionButton
          variant="filled"
          fullWidth
          run={() => client.POST('/v1/admin/reviews/{id}/retry', atRevision)}
        >
          {t('reviews.retry')}
        </ActionButton>
      </Panel>
    );
  }
  if (!mayDecide || (step !== 'WAITING' && step !== 'CHECKING')) return null;

  return (
    <Panel title={t('reviews.decision')}>
      <Stack gap="sm">
        <Text size="sm" c="dimmed">
          {claim
            ? t(claim.reviewer === actor ? 'reviews.claimedByYou' : 'reviews.claimedBy', {
                name: nameOfActor(claim.reviewer),
                time: format.dateTime(claim.expiresAt),
              })
            : t('reviews.unclaimed')}
        </Text>
        {!claim && (
          <ActionButton run={() => client.POST('/v1/admin/reviews/{id}/claim', atRevision)}>
            {t('reviews.claim')}
          </ActionButton>
        )}
        <Group grow gap="sm">
          <DialogButton label={t('reviews.reject')} variant="light" color="red">
            {(close) => (
              <Form
                saved={{ reason: '' }}
                submit={({ values }) => decide(false, values.reason)}
                label={t('reviews.reject')}
                done={t('reviews.rejected')}
                onDone={close}
              >
                <Field.LongText name="reason" hint={t('reviews.reasonHint')} required />
              </Form>
            )}
          </DialogButton>
          <ActionButton
            variant="filled"
            color="teal.8"
            run={() => decide(true)}
            done={t('reviews.approved')}
          >
            {t('reviews.approve')}
          </ActionButton>
        </Group>
      </Stack>
    </Panel>
  );
}
