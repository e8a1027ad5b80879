import { Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { dataOf } from '../../shared/api';
import { byId, client, type ItemOf } from '../api';
import { ContentName } from '../catalogue/content';
import { ActionButton, rowButtonProps } from '../components/ActionButton';
import { TextLink, Time, UserLink, WrappingText } from '../components/cells';
import { Page, Panel } from '../components/Page';
import { ListTable } from '../components/Table';
import { Tabs } from '../components/Tabs';
import { useList } from '../components/use-list';
import { nameOfActor } from '../roles';
import { useEnum, useT } from '../translations';
import { PostActions, Posts } from './posts';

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
          actions: (report) =>
            status === 'OPEN' ? (
              <ReportActions report={report} />
            ) : (
              report.post && <PostActions post={report.post} />
            ),
        }}
      />
    </Panel>
  );
}

function Target({ report }: { report: Report }) {
  const t = useT();
  const { targetType, targetId, quote, post, author, video } = report;
  if (targetType === 'VIDEO') return <ContentName kind="videos" id={targetId} />;
  if (targetType === 'USER') return <UserLink id={targetId} name={author?.nickname || targetId} />;
  return (
    <WrappingText>
      {quote ?? post?.text}
      <Text size="xs" c="dimmed">
        {author ? (
          <UserLink id={author.id} name={author.nickname || author.id} />
        ) : (
          t('posts.noAuthor')
        )}
        {video && (
          <>
            {' · '}
            <TextLink to={`/videos/${video.id}?tab=comments`}>{video.title || video.id}</TextLink>
          </>
        )}
      </Text>
    </WrappingText>
  );
}

function ReportActions({ report: { id, targetType } }: { report: Report }) {
  const t = useT();
  const decide = async (uphold: boolean) => {
    const body = { uphold, takeDown: uphold && targetType === 'VIDEO' };
    const { action } = await dataOf(
      client.POST('/v1/admin/reports/{id}/decision', { ...byId(id), body }),
    );
    const message = uphold ? t(`enums.ReportAction.${action}`) : t('reports.dismissed');
    notifications.show({ color: 'teal', message });
  };
  return (
    <>
      <ActionButton {...rowButtonProps} run={() => decide(false)}>
        {t('reports.dismiss')}
      </ActionButton>
      <ActionButton
        {...rowButtonProps}
        run={() => decide(true)}
        ask={{ title: t('reports.askUphold'), body: t(`reports.upholding.${targetType}`) }}
      >
        {t(targetType === 'VIDEO' ? 'reports.upholdAndTakeDown' : 'reports.uphold')}
      </ActionButton>
    </>
  );
}
