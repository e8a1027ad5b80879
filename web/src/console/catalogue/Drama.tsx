import { Image } from '@mantine/core';
import { lazy } from 'react';
import type { Schemas } from '../../shared/api';
import { clockTime, useFormat } from '../../shared/format';
import { Loaded } from '../../shared/states';
import { byId, client, hooks } from '../api';
import { Time, TitleCell } from '../components/cells';
import { DescriptionList, Page, Panel, SidebarLayout } from '../components/Page';
import { ListTable } from '../components/Table';
import { Tabs } from '../components/Tabs';
import { useRouteId } from '../components/url-state';
import { useList } from '../components/use-list';
import { Form } from '../form';
import { useHasRole } from '../roles';
import { useT } from '../translations';
import { ContentStatus } from './content';
import { ContentActions } from './ContentActions';
import { DramaBasics, DramaExtras } from './fields';
import { AddEpisodes } from './NewDrama';
import { Placements } from './Placements';
import { EffectivePrice } from './Price';
import { ReviewNotice } from './ReviewNotice';

// The funnel loads lazily, because it imports the chart library.
const Funnel = lazy(() => import('./Funnel'));

interface Props {
  drama: Schemas['AdminDrama'];
}

export default function Drama() {
  const t = useT();
  const id = useRouteId();
  const query = hooks.useQuery('get', '/v1/admin/dramas/{id}', byId(id));
  const mayEdit = useHasRole()('EDITOR');
  return (
    <Loaded query={query}>
      {(drama) => (
        <Page
          title={drama.title || id}
          parent={{ to: '/dramas', title: t('dramas.title') }}
          status={<ContentStatus of={drama} />}
          actions={<ContentActions kind="dramas" of={drama} />}
        >
          <ReviewNotice kind="dramas" id={id} />
          <Tabs
            tabs={[
              {
                value: 'episodes',
                label: t('labels.episodes'),
                content: <Episodes drama={drama} />,
              },
              { value: 'details', label: t('content.details'), content: <Details drama={drama} /> },
              { value: 'funnel', label: t('dramas.funnel'), content: <Funnel id={id} /> },
              mayEdit && {
                value: 'add',
                label: t('dramas.addEpisodes'),
                content: <AddEpisodes id={id} />,
              },
            ]}
          />
        </Page>
      )}
    </Loaded>
  );
}

function Episodes({ drama }: Props) {
  const { id } = drama;
  const t = useT();
  const episodes = useList(['episodes', id], (query) =>
    client.GET('/v1/admin/dramas/{id}/episodes', { params: { path: { id }, query } }),
  );
  return (
    <Panel flush>
      <ListTable
        list={episodes}
        empty={t('dramas.noEpisodes')}
        columns={{
          episode: ({ episodeNumber }) =>
            episodeNumber ? String(episodeNumber) : t('dramas.trailer'),
          title: ({ id, title, coverUrl }) => (
            <TitleCell id={id} title={title} picture={coverUrl ?? null} to={`/videos/${id}`} />
          ),
          status: (episode) => <ContentStatus of={episode} explained />,
          access: (episode) => <EffectivePrice of={episode} />,
          duration: ({ durationMs }) => durationMs != null && clockTime(durationMs),
          onlineAt: (episode) => <Time at={episode.onlineAt ?? episode.approvedAt} />,
        }}
      />
    </Panel>
  );
}

function Details({ drama }: Props) {
  const t = useT();
  const format = useFormat();
  const mayEdit = useHasRole()('EDITOR');
  const aside = (
    <Panel>
      {drama.coverUrl && <Image src={drama.coverUrl} alt="" radius="md" mah={400} mb="xs" />}
      <DescriptionList
        of={{
          id: drama.id,
          episodes: drama.episodeCount,
          plays: format.number(drama.playCount),
          likes: format.number(drama.likeCount),
          followers: format.number(drama.followCount),
          rating: drama.rating?.toFixed(1),
          score: format.number(drama.recommendScore),
          publishedAt: drama.latestPublishedAt && <Time at={drama.latestPublishedAt} />,
        }}
      />
    </Panel>
  );
  return (
    <SidebarLayout
      aside={
        <>
          {aside}
          <Placements placements={drama.placements} />
        </>
      }
    >
      <Panel>
        <Form
          saved={drama}
          readOnly={!mayEdit}
          done={t('saved')}
          submit={({ changes }) =>
            client.PATCH('/v1/admin/dramas/{id}', { ...byId(drama.id), body: changes })
          }
        >
          <DramaBasics />
          <DramaExtras />
        </Form>
      </Panel>
    </SidebarLayout>
  );
}
