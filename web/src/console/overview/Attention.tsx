import { useQuery } from '@tanstack/react-query';
import { dataOf } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { client, hooks } from '../api';
import { Tile } from '../kit/Tile';
import type { ReadPage } from '../kit/use-list';
import { outcomeOf, useReconciliations } from '../money/Reconciliations';
import { useMay } from '../roles';
import { useEnum, useT } from '../words';

const LIVE = { refetchInterval: 30_000 };

/** What may be waiting for a person, as far as this member may know of it. */
export function Attention() {
  const t = useT();
  const may = useMay();
  return (
    <div className="tiles">
      <FeedHealth />
      {may('REVIEWER', 'EDITOR') && (
        <Backlog
          label={t('overview.backlog')}
          to="/reviews"
          read={(page) =>
            client.GET('/v1/admin/reviews', { params: { query: { ...page, step: 'WAITING' } } })
          }
          since={(review) => review.stepSince}
        />
      )}
      {may('REVIEWER') && (
        <Backlog
          label={t('overview.reports')}
          to="/reports"
          read={(page) =>
            client.GET('/v1/admin/reports', { params: { query: { ...page, status: 'OPEN' } } })
          }
          since={(report) => report.createdAt}
        />
      )}
      {may('SUPPORT') && (
        <Backlog
          label={t('payments.held')}
          to="/payments?tab=transfers"
          read={(query) => client.GET('/v1/admin/transfers', { params: { query } })}
          since={(transfer) => transfer.beganAt}
        />
      )}
      {may('SUPPORT') && (
        <Backlog
          label={t('payments.flagged')}
          to="/payments"
          read={(query) => client.GET('/v1/admin/payments', { params: { query } })}
          since={(payment) => payment.createdAt}
        />
      )}
      {may('SUPPORT') && <LastReconciliation />}
      {may('ADMIN') && <DeadLetters />}
    </div>
  );
}

function FeedHealth() {
  const t = useT();
  const { nameOf } = useEnum('QueueHealth');
  const { data, error } = hooks.useQuery('get', '/v1/admin/feed', {}, LIVE);
  return (
    <Tile
      label={t('overview.feed')}
      to="/feed"
      error={error}
      value={data && nameOf(data.health)}
      note={data && t('overview.entries', { count: data.size })}
      isAlarming={data?.healthy === false}
    />
  );
}

interface BacklogProps<Item> {
  label: string;
  to: string;
  read: ReadPage<Item>;
  since: (item: Item) => string;
}

/** Lists have no totals, so this counts one page, and says when there is more. */
function Backlog<Item>({ label, to, read, since }: BacklogProps<Item>) {
  const t = useT();
  const format = useFormat();
  const { data, error } = useQuery({
    queryKey: ['backlog', to],
    queryFn: () => dataOf(read({ limit: 100 })),
    ...LIVE,
  });
  const oldest = data?.items.map(since).sort()[0];
  return (
    <Tile
      label={label}
      to={to}
      error={error}
      value={data && `${data.items.length}${data.nextCursor ? '+' : ''}`}
      note={
        oldest ? t('overview.oldest', { ago: format.ago(oldest) }) : data && t('overview.clear')
      }
      isAlarming={!!oldest}
    />
  );
}

/** There is no tile until a comparison has run, as none does without Stripe. */
function LastReconciliation() {
  const t = useT();
  const format = useFormat();
  const { nameOf } = useEnum('ReconciliationOutcome');
  const { data, error } = useReconciliations();
  const last = data?.[0];
  if (!last && !error) return null;
  return (
    <Tile
      label={t('reconciliations.title')}
      to="/payments?tab=stripe"
      error={error}
      value={last && nameOf(outcomeOf(last))}
      note={last && format.ago(last.startedAt)}
      isAlarming={last && outcomeOf(last) !== 'AGREES'}
    />
  );
}

function DeadLetters() {
  const t = useT();
  const format = useFormat();
  const { data, error } = hooks.useQuery('get', '/v1/admin/dead-letters', {}, LIVE);
  const stuck = data?.items.filter(({ count }) => count > 0) ?? [];
  return (
    <Tile
      label={t('health.deadLetters')}
      to="/health"
      error={error}
      value={data && format.number(stuck.reduce((sum, { count }) => sum + count, 0))}
      note={stuck.map(({ consumer }) => consumer).join(', ') || (data && t('overview.clear'))}
      isAlarming={stuck.length > 0}
    />
  );
}
