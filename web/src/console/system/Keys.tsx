import { Alert, Stack } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { use, useState } from 'react';
import type { Schemas } from '../../shared/api';
import { at, client } from '../api';
import { fieldsOf, Form } from '../form';
import { Action, inRow } from '../kit/Action';
import { Named, Time } from '../kit/cells';
import { DialogButton } from '../kit/Dialog';
import { Page, Panel } from '../kit/Page';
import { Secret } from '../kit/Secret';
import { ListTable } from '../kit/Table';
import { Tag, Tags } from '../kit/Tag';
import { useList } from '../kit/use-list';
import { Me, nameOfActor } from '../roles';
import { useT } from '../words';

const Field = fieldsOf<Schemas['KeyRequest']>();
const BLANK: Schemas['KeyRequest'] = { name: '', roles: ['EDITOR'] };

export default function Keys() {
  const t = useT();
  const { actor } = use(Me);
  const keys = useList(['keys'], (query) => client.GET('/v1/admin/keys', { params: { query } }));
  const create = (
    <DialogButton variant="filled" label={t('keys.create')} leftSection={<IconPlus size={16} />}>
      {() => <NewKey />}
    </DialogButton>
  );
  return (
    <Page title={t('keys.title')} hint={t('keys.hint')} actions={create}>
      <Panel flush>
        <ListTable
          list={keys}
          empty={t('keys.empty')}
          columns={{
            name: ({ id, name }) => <Named id={id} title={name} />,
            roles: ({ roles }) => <Tags of="Role" values={roles} />,
            status: ({ status }) => <Tag of="KeyStatus" value={status} />,
            maker: ({ maker }) => maker && nameOfActor(maker),
            createdAt: ({ createdAt }) => <Time at={createdAt} />,
            actions: ({ id, name, status, maker }) => (
              <>
                {(status === 'ACTIVE' || status === 'ORPHANED') && maker !== actor && (
                  <Action
                    {...inRow}
                    run={() => client.POST('/v1/admin/keys/{id}/adopt', at(id))}
                    ask={{ title: t('keys.askAdopt', { name }), body: t('keys.adoptWarning') }}
                    done={t('keys.adopted')}
                  >
                    {t('keys.adopt')}
                  </Action>
                )}
                {status !== 'REVOKED' && (
                  <Action
                    {...inRow}
                    run={() => client.DELETE('/v1/admin/keys/{id}', at(id))}
                    ask={{ title: t('keys.askRevoke', { name }), body: t('keys.revokeWarning') }}
                  >
                    {t('keys.revoke')}
                  </Action>
                )}
              </>
            ),
          }}
        />
      </Panel>
    </Page>
  );
}

function NewKey() {
  const t = useT();
  const [key, setKey] = useState<string>();
  if (key) {
    return (
      <Stack>
        <Alert color="yellow">{t('keys.shownOnce')}</Alert>
        <Secret label={t('keys.key')} value={key} />
      </Stack>
    );
  }
  return (
    <Form
      saved={BLANK}
      submit={({ values }) => client.POST('/v1/admin/keys', { body: values })}
      label={t('keys.make')}
      onDone={({ data }) => setKey(data?.key)}
    >
      <Field.Text name="name" autoFocus required />
      <Field.Enums name="roles" of="Role" />
      <Field.Moment name="expiresAt" />
    </Form>
  );
}
