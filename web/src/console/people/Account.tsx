import { Stack, Text } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { at, client } from '../api';
import { fieldsOf, Form } from '../form';
import { Action } from '../kit/Action';
import { Time } from '../kit/cells';
import { DialogButton } from '../kit/Dialog';
import { Facts, Panel, WithAside } from '../kit/Page';
import { useMay } from '../roles';
import { useT } from '../words';

const Field = fieldsOf<Schemas['User']>();
const PATH = '/v1/admin/users/{id}';

export function Account({ user }: { user: Schemas['User'] }) {
  const t = useT();
  const mayErase = useMay()('ADMIN');
  const { id, status, identities, devices, sessions, keepWorks } = user;
  const isGone = status === 'MERGED' || status === 'DELETED';
  const edit = (body: Schemas['UserEdit']) => client.PATCH(PATH, { ...at(id), body });
  const signIns = identities.map(({ provider, subject }) =>
    provider === 'phone' ? subject : provider,
  );

  const aside = (
    <Panel>
      <Stack gap="xs">
        <Facts
          of={{
            registeredAt: <Time at={user.registeredAt} />,
            signIn: user.isGuest ? t('users.guest') : signIns.join(', '),
            devices: devices.map(({ name, platform }) => name ?? platform).join(', '),
            sessions: sessions.length,
            works: status === 'DISABLED' && t(keepWorks ? 'users.worksShown' : 'users.worksHidden'),
          }}
        />
        {status === 'DISABLED' && (
          <Action run={() => edit({ status: 'ACTIVE' })}>{t('users.enable')}</Action>
        )}
        {status === 'DISABLED' && (
          <Action run={() => edit({ keepWorks: !keepWorks })}>
            {t(keepWorks ? 'users.hideWorks' : 'users.showWorks')}
          </Action>
        )}
        {status === 'ACTIVE' && (
          <DialogButton label={t('users.disable')} title={t('users.askDisable')}>
            {(close) => (
              <Form
                saved={{ keepWorks: false }}
                submit={({ values }) => edit({ ...values, status: 'DISABLED' })}
                label={t('users.disable')}
                onDone={close}
              >
                <Text size="sm">{t('users.disableWarning')}</Text>
                <Field.Toggle name="keepWorks" />
              </Form>
            )}
          </DialogButton>
        )}
        {mayErase && !isGone && (
          <Action
            variant="light"
            color="red"
            run={() => client.DELETE(PATH, at(id))}
            ask={{ title: t('users.askErase'), body: t('users.eraseWarning') }}
            done={t('deleted')}
          >
            {t('users.erase')}
          </Action>
        )}
      </Stack>
    </Panel>
  );
  return (
    <WithAside aside={aside}>
      <Panel>
        <Form
          saved={user}
          readOnly={isGone}
          submit={({ changes }) => edit(changes)}
          done={t('saved')}
        >
          <Field.Text name="profile.nickname" required />
          <Field.LongText name="profile.bio" />
          <Field.Text name="profile.avatarUrl" type="url" />
        </Form>
      </Panel>
    </WithAside>
  );
}
