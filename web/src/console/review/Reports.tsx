import { Text } from '@mantine/core';
import { byId, client, type ItemOf } from '../api';
import { ContentName } from '../catalogue/content';
import { ActionButton, rowButtonProps } from '../components/ActionButton';
import { Time, UserLink, WrappingText } from '../components/cells';
import { Page, Panel } from '../components/Page';
import { ListTable } from '../components/Table';
import { Tabs } from '../components/Tabs';
import { useList } from '../components/use-list';
import { nameOfActor } from '../roles';
import { useEnum, useT } from '../translations';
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
  const targets = useEnum('TargetType');
  const reasons = useEnum('ReportReason');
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
            <WrappingText>
              {reasons.nameOf(reason)}
              <Text size="xs" c="dimmed">
                {note}
              </Text>
            </WrappingText>
          ),
          reporter: ({ reporterId }) => <UserLink id={reporterId} />,
          time: ({ createdAt }) => <Time at={createdAt} ago />,
          decidedBy: status !== 'OPEN' && (({ decidedBy }) => decidedBy && nameOfActor(decidedBy)),
          actions: status === 'OPEN' && ((report) => <ReportActions report={report} />),
        }}
      />
    </Panel>
  );
}

function Target({ report: { targetType, targetId, quote, post } }: { report: Report }) {
  if (targetType === 'VIDEO') return <ContentName kind="videos" id={targetId} />;
  if (targetType === 'USER') return <UserLink id={targetId} />;
  return <WrappingText>{quote ?? post?.text}</WrappingText>;
}

function ReportActions({ report: { id, targetType, targetId } }: { report: Report }) {
  const t = useT();
  const decide = (uphold: boolean) =>
    client.POST('/v1/admin/reports/{id}/decision', { ...byId(id), body: { uphold } });
  const uphold = async () => {
    // Upholding a report removes only comments and danmaku, so a video is taken down here. That
    // happens first, so that a failure leaves the report open.
    if (targetType === 'VIDEO') await client.DELETE('/v1/admin/videos/{id}', byId(targetId));
    await decide(true);
  };
  return (
    <>
      <ActionButton {...rowButtonProps} run={() => decide(false)} done={t('reports.dismissed')}>
        {t('reports.dismiss')}
      </ActionButton>
      <ActionButton
        {...rowButtonProps}
        run={uphold}
        ask={{ title: t('reports.askUphold'), body: t(`reports.upholding.${targetType}`) }}
        done={t('reports.upheld')}
      >
        {t('reports.uphold')}
      </ActionButton>
    </>
  );
}
