import { client } from '../api';
import { TitleCell } from '../components/cells';
import { Page, Panel } from '../components/Page';
import { ListTable } from '../components/Table';
import { useRouteId } from '../components/url-state';
import { useList } from '../components/use-list';
import { optionLabel, toOptions, useModules } from '../lists';
import { useT } from '../translations';
import { WhyHidden } from './Placements';

/** Lists a module's curated items in their order, and then those that name it as their module. */
export default function ModuleMembers() {
  const t = useT();
  const id = useRouteId();
  const title = optionLabel(toOptions(useModules()), id) ?? id;
  const members = useList(['members', id], (query) =>
    client.GET('/v1/admin/modules/{id}/members', { params: { path: { id }, query } }),
  );
  return (
    <Page
      title={title}
      hint={t('modules.membersHint')}
      parent={{ to: '/modules', title: t('modules.title') }}
    >
      <Panel flush>
        <ListTable
          list={members}
          empty={t('modules.noMembers')}
          columns={{
            title: ({ videoId, dramaId, title, coverUrl }) => (
              <TitleCell
                id={videoId ?? dramaId ?? ''}
                title={title}
                picture={coverUrl ?? null}
                to={videoId ? `/videos/${videoId}` : `/dramas/${dramaId ?? ''}`}
              />
            ),
            kind: ({ videoId }) => t(`enums.ReviewTarget.${videoId ? 'VIDEO' : 'DRAMA'}`),
            membership: ({ isCurated }) => t(isCurated ? 'labels.curated' : 'modules.ownModule'),
            status: ({ placements }) =>
              placements[0]?.shown ? t('content.shown') : <WhyHidden placements={placements} />,
          }}
        />
      </Panel>
    </Page>
  );
}
