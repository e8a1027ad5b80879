import type { Schemas } from '../../shared/api';
import { at, client } from '../api';
import { fieldsOf } from '../form';
import { inRow } from '../kit/Action';
import { Named, Prose, Time } from '../kit/cells';
import { Collection } from '../kit/Collection';
import { DialogButton } from '../kit/Dialog';
import { Secret } from '../kit/Secret';
import { Showing } from '../kit/Showing';
import { ListTable } from '../kit/Table';
import { Tag, Tags } from '../kit/Tag';
import { useList } from '../kit/use-list';
import { useEnum, useT } from '../words';

const Field = fieldsOf<Schemas['Webhook']>();
const PATH = '/v1/admin/webhooks/{id}';

export default function Webhooks() {
  const t = useT();
  return (
    <Collection
      name="webhooks"
      role="ADMIN"
      list={useList(['webhooks'], () => client.GET('/v1/admin/webhooks'))}
      blank={{ enabled: true }}
      put={(id, body) => client.PUT(PATH, { ...at(id), body })}
      remove={{ run: (id) => client.DELETE(PATH, at(id)), warning: t('webhooks.deleteWarning') }}
      columns={{
        url: ({ id, url }) => <Named id={id} title={url} />,
        status: ({ enabled }) => <Showing enabled={enabled} />,
        events: ({ events = [] }) =>
          events.length > 0 ? <Tags of="AnnouncementType" values={events} /> : t('webhooks.everything'),
        actions: ({ id }) => (
          <DialogButton {...inRow} wide label={t('webhooks.deliveries')}>
            {() => <Deliveries id={id} />}
          </DialogButton>
        ),
      }}
    >
      {({ secret }) => (
        <>
          <Field.Text name="url" type="url" required />
          <Field.Enums name="events" of="AnnouncementType" />
          <Field.Toggle name="enabled" />
          {secret && <Secret label={t('webhooks.secret')} value={secret} />}
        </>
      )}
    </Collection>
  );
}

function Deliveries({ id }: { id: string }) {
  const t = useT();
  const types = useEnum('AnnouncementType');
  const deliveries = useList(['deliveries', id], (query) =>
    client.GET('/v1/admin/webhooks/{id}/deliveries', { params: { path: { id }, query } }),
  );
  return (
    <ListTable
      list={deliveries}
      empty={t('webhooks.noDeliveries')}
      columns={{
        time: ({ lastTriedAt }) => <Time at={lastTriedAt} />,
        event: ({ type }) => types.nameOf(type),
        status: ({ status }) => <Tag of="DeliveryStatus" value={status} />,
        reason: ({ lastFailure }) => <Prose>{lastFailure}</Prose>,
        tries: (delivery) => delivery.tries,
      }}
    />
  );
}
