import { Failure } from '../../shared/states';
import { client } from '../api';
import { Code, Time, UserLink } from '../components/cells';
import { Page, Panel } from '../components/Page';
import { SearchBox } from '../components/SearchBox';
import { ListTable } from '../components/Table';
import { Tabs } from '../components/Tabs';
import { useParam } from '../components/url-state';
import { useList } from '../components/use-list';
import { useEnum, useT } from '../translations';
import { Buyer, usePurchase } from './Buyer';
import { Reconciliations } from './Reconciliations';
import { Callbacks, PaymentRecords } from './records';

export default function Payments() {
  const t = useT();
  const [q] = useParam('q');
  const purchase = usePurchase(q);
  const transactionId =
    purchase.data?.payment?.transactionId ?? purchase.data?.order?.transactionId ?? q;
  return (
    <Page
      title={t('payments.title')}
      hint={t('payments.hint')}
      actions={<SearchBox label={t('payments.search')} />}
    >
      {purchase.data && <Buyer purchase={purchase.data} />}
      {purchase.error && <Failure error={purchase.error} onRetry={purchase.refetch} />}
      <Tabs
        tabs={[
          {
            value: 'payments',
            label: t(q ? 'payments.title' : 'payments.flagged'),
            content: <PaymentRecords transactionId={transactionId} />,
          },
          {
            value: 'callbacks',
            label: t(q ? 'payments.callbacks' : 'payments.strayCallbacks'),
            content: <Callbacks transactionId={transactionId} />,
          },
          { value: 'transfers', label: t('payments.held'), content: <HeldTransfers /> },
          { value: 'stripe', label: t('reconciliations.title'), content: <Reconciliations /> },
        ]}
      />
    </Page>
  );
}

function HeldTransfers() {
  const t = useT();
  const directions = useEnum('PartnerTransferDirection');
  const transfers = useList(['held-transfers'], (query) =>
    client.GET('/v1/admin/transfers', { params: { query } }),
  );
  return (
    <Panel flush>
      <ListTable
        list={transfers}
        empty={t('payments.noneHeld')}
        columns={{
          since: ({ beganAt }) => <Time at={beganAt} ago />,
          user: ({ userId }) => <UserLink id={userId} />,
          id: ({ id }) => <Code>{id}</Code>,
          direction: ({ direction }) => directions.nameOf(direction),
          heldCoins: (transfer) => transfer.heldCoins,
        }}
      />
    </Panel>
  );
}
