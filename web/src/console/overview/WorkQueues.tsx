import { useQuery } from '@tanstack/react-query';
import { dataOf } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { client, hooks } from '../api';
import { StatTile } from '../components/StatTile';
import type { ReadPage } from '../components/use-list';
import { outcomeOf, useReconciliations } from '../money/Reconciliations';
import { useHasRole } from '../roles';
import { useEnum, useT } from '../translations';

const LIVE = { refetchInterval: 30_000 };

/** Shows a tile for each queue of work that this member may open. */
export function WorkQueues() {
  const t = useT();
  const hasRole = useHasRole();
  return (
    <div className="tiles">
      <FeedHealth />
      {hasRole('REVIEWER', 'EDITOR') && (
        <Backlog
          label={t('overview.backlog')}
          to="/reviews"
          read={(page) =>
            client.GET('/v1/admin/reviews', { params: { query: { ...page, step: 'WAITING' } } })
          }
          since={(review) => review.stepSince}
        />
      )}
      {hasRole('REVIEWER') && (
        <Backlog
          label={t('overview.reports')}
          to="/reports"
          read={(page) =>
            client.GET('/v1/admin/reports', { params: { query: { ...page, status: 'OPEN' } } })
          }
          since={(report) => report.createdAt}
        />
      )}
      {hasRole('SUPPORT') && (
        <Backlog
          label={t('payments.held')}
          to="/payments?tab=transfers"
          read={(query) => client.GET('/v1/admin/transfers', { params: { query } })}
          since={(transfer) => transfer.beganAt}
        />
      )}
      {hasRole('SUPPORT') && (
        <Backlog
          label={t('payments.flagged')}
          to="/payments"
          read={(query) => client.GET('/v1/admin/payments', { params: { query } })}
          since={(payment) => payment.createdAt}
        />
      )}
      {hasRole('SUPPORT') && <LastReconciliation />}
      {hasRole('ADMIN') && <DeadLetters />}
    </div>
  );
}

function FeedHealth() {
  const t = useT();
  const { nameOf } = useEnum('QueueHealth');
  const { data, error } = hooks.useQuery('get', '/v1/admin/feed', {}, LIVE);
  return (
    <StatTile
      label={t('overview.feed')}
      to="/feed"
      error={error}
      value={data && nameOf(data.health)}
      note={data && t('overview.entries', { count: data.size })}
      needsAttention={data?.healthy === false}
    />
  );
}

interface BacklogProps<Item> {
  label: string;
  to: string;
  read: ReadPage<Item>;
  since: (item: Item) => string;
}

/**
 * Shows the size of a queue. The API gives no totals, so it counts one page and adds "+" if there
 * is more.
 */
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
    <StatTile
      label={label}
      to={to}
      error={error}
      value={data && `${data.items.length}${data.nextCursor ? '+' : ''}`}
      note={
        oldest ? t('overview.oldest', { ago: format.ago(oldest) }) : data && t('overview.clear')
      }
      needsAttention={!!oldest}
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
    <StatTile
      label={t('reconciliations.title')}
      to="/payments?tab=stripe"
      error={error}
      value={last && nameOf(outcomeOf(last))}
      note={last && format.ago(last.startedAt)}
      needsAttention={last && outcomeOf(last) !== 'AGREES'}
    />
  );
}

function DeadLetters() {
  const t = useT();
  const format = useFormat();
  const { data, error } = hooks.useQuery('get', '/v1/admin/dead-letters', {}, LIVE);
  const stuck = data?.items.filter(({ count }) => count > 0) ?? [];
  return (
    <StatTile
      label={t('health.deadLetters')}
      to="/health"
      error={error}
      value={data && format.number(stuck.reduce((sum, { count }) => sum + count, 0))}
      note={stuck.map(({ consumer }) => consumer).join(', ') || (data && t('overview.clear'))}
      needsAttention={stuck.length > 0}
    />
  );
}
