// What the payment providers sent: of one user, of one transaction, or else what needs attention.

import type { Schemas } from '../../shared/api';
import { at, client } from '../api';
import { fieldsOf, Form } from '../form';
import { inRow } from '../kit/Action';
import { Code, Time, UserLink } from '../kit/cells';
import { DialogButton } from '../kit/Dialog';
import { Panel } from '../kit/Page';
import { ListTable } from '../kit/Table';
import { Tag } from '../kit/Tag';
import { useList } from '../kit/use-list';
import { useEnum, useT } from '../words';
import { paymentColumns } from './payment-columns';

const Field = fieldsOf<{ reason: string }>();

interface Filter {
  userId?: string;
  transactionId?: string;
}

export function PaymentRecords(filter: Filter) {
  const t = useT();
  const providers = useEnum('PaymentProvider');
  const payments = useList(['payments', filter], (page) =>
    client.GET('/v1/admin/payments', { params: { query: { ...page, ...filter } } }),
  );
  return (
    <Panel flush>
      <ListTable
        list={payments}
        empty={t(
          (filter.userId ?? filter.transactionId) ? 'payments.empty' : 'payments.noneFlagged',
        )}
        columns={{
          time: ({ purchase, createdAt }) => <Time at={purchase?.purchasedAt ?? createdAt} />,
          user: !filter.userId && (({ userId }) => <UserLink id={userId} />),
          provider: ({ provider }) => providers.nameOf(provider),
          ...paymentColumns,
          actions: (payment) =>
            payment.flag && !payment.resolvedAt && <Resolve payment={payment} />,
        }}
      />
    </Panel>
  );
}

function Resolve({ payment }: { payment: Schemas['Payment'] }) {
  const t = useT();
  return (
    <DialogButton {...inRow} label={t('payments.resolve')}>
      {(close) => (
        <Form
          saved={{ reason: '' }}
          submit={({ values }) =>
            client.POST('/v1/admin/payments/{id}/resolve', { ...at(payment.id), body: values })
          }
          label={t('confirm')}
          done={t('payments.resolved')}
          onDone={close}
        >
          <Field.Text name="reason" hint={t('payments.resolveHint')} autoFocus required />
        </Form>
      )}
    </DialogButton>
  );
}

export function Callbacks(filter: Filter) {
  const t = useT();
  const providers = useEnum('PaymentProvider');
  const callbacks = useList(['callbacks', filter], (page) =>
    client.GET('/v1/admin/payment-callbacks', { params: { query: { ...page, ...filter } } }),
  );
  return (
    <Panel flush>
      <ListTable
        list={callbacks}
        empty={t('payments.noCallbacks')}
        columns={{
          time: ({ at }) => <Time at={at} />,
          user: !filter.userId && (({ userId }) => <UserLink id={userId} />),
          provider: ({ provider }) => providers.nameOf(provider),
          event: ({ eventType }) => <Code>{eventType}</Code>,
          transaction: ({ transactionId }) => <Code>{transactionId}</Code>,
          outcome: ({ outcome }) => <Tag of="CallbackOutcome" value={outcome} />,
        }}
      />
    </Panel>
  );
}
