import type { Schemas } from '../../shared/api';
import { at, client } from '../api';
import { fieldsOf } from '../form';
import { Named, TextLink, Time } from '../kit/cells';
import { Collection } from '../kit/Collection';
import { Tag, Tags } from '../kit/Tag';
import { useList } from '../kit/use-list';
import { useT } from '../words';

const Field = fieldsOf<Schemas['MemberEdit']>();
const PATH = '/v1/admin/staff/{id}';

export default function Staff() {
  const t = useT();
  return (
    <Collection
      name="staff"
      role="ADMIN"
      list={useList(['staff'], (query) => client.GET('/v1/admin/staff', { params: { query } }))}
      blank={{ roles: ['EDITOR'] }}
      put={(id, body) => client.PUT(PATH, { ...at(id), body })}
      patch={(id, body) => client.PATCH(PATH, { ...at(id), body })}
      columns={{
        username: ({ id }) => <Named id={id} title={null} />,
        roles: ({ roles }) => <Tags of="Role" values={roles} />,
        status: ({ disabled }) => (
          <Tag of="AccountStatus" value={disabled ? 'DISABLED' : 'ACTIVE'} />
        ),
        createdAt: ({ createdAt }) => <Time at={createdAt} />,
        activity: ({ id }) => <TextLink to={`/audit-log?q=${id}`}>{t('log.title')}</TextLink>,
      }}
    >
      {({ version }) => (
        <>
          <Field.Enums name="roles" of="Role" />
          <Field.Password
            name="password"
            isNew
            required={version === 0}
            hint={version === 0 ? undefined : t('staff.passwordHint')}
          />
          {version > 0 && <Field.Toggle name="disabled" hint={t('staff.keysHint')} />}
        </>
      )}
    </Collection>
  );
}
