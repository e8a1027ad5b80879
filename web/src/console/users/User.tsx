import { Alert } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { Loaded } from '../../shared/states';
import { byId, client, hooks } from '../api';
import { UserLink } from '../components/cells';
import { EnumBadge } from '../components/EnumBadge';
import { Page } from '../components/Page';
import { StatTile } from '../components/StatTile';
import { Tabs } from '../components/Tabs';
import { useRouteId } from '../components/url-state';
import { ViewerPage } from '../feed/ViewerPage';
import { Callbacks, PaymentRecords } from '../money/records';
import { Posts } from '../review/posts';
import { useT } from '../translations';
import { Account } from './Account';
import { Grants } from './Grants';
import { Ledger, Orders, Transfers, Unlocks } from './records';

export default function User() {
  const id = useRouteId();
  const user = hooks.useQuery('get', '/v1/admin/users/{id}', byId(id));
  return <Loaded query={user}>{(user) => <UserPage user={user} />}</Loaded>;
}

function UserPage({ user }: { user: Schemas['User'] }) {
  const t = useT();
  const { id, profile, status, mergedInto } = user;
  const posts = (
    <Posts
      name={['posts', id]}
      read={(query) =>
        client.GET('/v1/admin/users/{id}/posts', { params: { path: { id }, query } })
      }
      empty={t('users.noPosts')}
    />
  );
  return (
    <Page
      title={profile.nickname || id}
      hint={id}
      parent={{ to: '/users', title: t('users.title') }}
      status={<EnumBadge of="AccountStatus" value={status} />}
      actions={(status === 'ACTIVE' || status === 'DISABLED') && <Grants id={id} />}
    >
      {mergedInto && (
        <Alert color="blue">
          {t('users.mergedInto')} <UserLink id={mergedInto} />
        </Alert>
      )}
      <Wallet id={id} />
      <Tabs
        tabs={[
          { value: 'orders', label: t('users.orders'), content: <Orders id={id} /> },
          {
            value: 'payments',
            label: t('payments.title'),
            content: <PaymentRecords userId={id} />,
          },
          {
            value: 'callbacks',
            label: t('payments.callbacks'),
            content: <Callbacks userId={id} />,
          },
          { value: 'ledger', label: t('users.ledger'), content: <Ledger id={id} /> },
          { value: 'unlocks', label: t('users.unlocks'), content: <Unlocks id={id} /> },
          { value: 'transfers', label: t('users.transfers'), content: <Transfers id={id} /> },
          { value: 'posts', label: t('users.posts'), content: posts },
          { value: 'feed', label: t('feed.title'), content: <ViewerPage userId={id} /> },
          { value: 'account', label: t('users.account'), content: <Account user={user} /> },
        ]}
      />
    </Page>
  );
}

function Wallet({ id }: { id: string }) {
  const t = useT();
  const format = useFormat();
  const { data, error } = hooks.useQuery('get', '/v1/admin/users/{id}/wallet', byId(id));
  const balances = ['paidCoins', 'bonusCoins', 'heldCoins', 'debtCoins'] as const;
  const vip = data?.isVip && data.vipUntil ? format.date(data.vipUntil) : t('users.notVip');
  return (
    <>
      {data?.isFrozen && (
        <Alert color="red" title={t('users.frozen')}>
          {t('users.frozenHint')}
        </Alert>
      )}
      <div className="tiles">
        {balances.map((balance) => (
          <StatTile
            key={balance}
            label={t(`labels.${balance}`)}
            value={data && format.number(data[balance])}
            error={error}
          />
        ))}
        <StatTile label={t('labels.vipUntil')} value={data && vip} error={error} />
      </div>
    </>
  );
}
