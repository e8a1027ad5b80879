import { Text } from '@mantine/core';
import { at, client, type ItemOf } from '../api';
import { ContentName } from '../catalogue/content';
import { Action, inRow } from '../kit/Action';
import { Tabs } from '../kit/address';
import { Prose, Time, UserLink } from '../kit/cells';
import { Page, Panel } from '../kit/Page';
import { ListTable } from '../kit/Table';
import { useList } from '../kit/use-list';
import { nameOfActor } from '../roles';
import { useEnum, useT } from '../words';
import { Posts } from './posts';

type Report = ItemOf<'List_QueuedReport'>;

export default function Reports() {
  const t = useT();
  const statuses = useEnum('ReportStatus').options;
  const held = (['comments', 'danmaku'] as const).map((kind) => ({
    value: kind,
    label: t(`reports.held.${kind}`),
    content: (
      <Posts
        name={['held', kind]}
        read={(query) => client.GET(`/v1/admin/held-${kind}`, { params: { query } })}
        empty={t('reports.noneHeld')}
      />
    ),
  }));
  const reports = statuses.map((status) => ({
    ...status,
    content: <ReportTable status={status.value} />,
  }));
  return (
    <Page title={t('reports.title')} hint={t('reports.hint')}>
      <Tabs tabs={[...reports.slice(0, 1), ...held, ...reports.slice(1)]} />
    </Page>
  );
}

function ReportTable({ status }: Pick<Report, 'status'>) {
  const t = useT();
  const [targets, reasons] = [useEnum('TargetType'), useEnum('ReportReason')];
  const reports = useList(['reports', status], (page) =>
    client.GET('/v1/admin/reports', { params: { query: { ...page, status } } }),
  );
  return (
    <Panel flush>
      <ListTable
        list={reports}
        empty={t('reports.empty')}
        columns={{
          reported: (report) => <Target report={report} />,
          kind: ({ targetType }) => targets.nameOf(targetType),
          reason: ({ reason, note }) => (
            <Prose>
              {reasons.nameOf(reason)}
              <Text size="xs" c="dimmed">
                {note}
              </Text>
            </Prose>
          ),
          reporter: ({ reporterId }) => <UserLink id={reporterId} />,
          time: ({ createdAt }) => <Time at={createdAt} ago />,
          decidedBy: status !== 'OPEN' && (({ decidedBy }) => decidedBy && nameOfActor(decidedBy)),
          actions: status === 'OPEN' && ((report) => <Verdicts report={report} />),
        }}
      />
    </Panel>
  );
}

function Target({ report: { targetType, targetId, quote, post } }: { report: Report }) {
  if (targetType === 'VIDEO') return <ContentName kind="videos" id={targetId} />;
  if (targetType === 'USER') return <UserLink id={targetId} />;
  return <Prose>{quote ?? post?.text}</Prose>;
}

function Verdicts({ report: { id, targetType, targetId } }: { report: Report }) {
  const t = useT();
  const decide = (uphold: boolean) =>
    client.POST('/v1/admin/reports/{id}/decision', { ...at(id), body: { uphold } });
  const uphold = async () => {
    // The decision itself removes only posts. This goes first, so that a failure leaves the report open.
    if (targetType === 'VIDEO') await client.DELETE('/v1/admin/videos/{id}', at(targetId));
    await decide(true);
  };
  return (
    <>
      <Action {...inRow} run={() => decide(false)} done={t('reports.dismissed')}>
        {t('reports.dismiss')}
      </Action>
      <Action
        {...inRow}
        run={uphold}
        ask={{ title: t('reports.askUphold'), body: t(`reports.upholding.${targetType}`) }}
        done={t('reports.upheld')}
      >
        {t('reports.uphold')}
      </Action>
    </>
  );
}
