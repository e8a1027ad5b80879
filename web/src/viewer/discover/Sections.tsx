import { useSearchParams } from 'wouter';
import { byCursor, randomId, type Schemas } from '../../shared/api';
import { Empty } from '../../shared/states';
import { api } from '../backend/api';
import { SegmentedButtons } from '../shell/SegmentedButtons';
import { useT } from '../translations';
import { CardGrid, DramaGrid } from './Tiles';

const VISIT_SEED = randomId();

export function Latest() {
  const t = useT();
  const latest = api.useInfiniteQuery('get', '/v1/latest', {}, byCursor);
  return <CardGrid query={latest} empty={<Empty title={t('nothingYet')} />} />;
}

export function Module({ module }: { module: Schemas['List_ModuleSummary']['items'][number] }) {
  const t = useT();
  // The seed keeps a random order stable across pages. Choosing the order again makes a new seed.
  const [search, setSearch] = useSearchParams();
  const rule =
    module.sortRules.find(({ sort }) => sort === search.get('sort')) ?? module.sortRules[0];
  const query = { sort: rule?.sort ?? 'LATEST', seed: search.get('seed') ?? VISIT_SEED };
  const params = { path: { id: module.id }, query };
  // The curated list of videos already holds its dramas, each in its place.
  const enabled = query.sort !== 'CURATED';
  const dramas = api.useInfiniteQuery(
    'get',
    '/v1/modules/{id}/dramas',
    { params },
    { ...byCursor, enabled },
  );
  const videos = api.useInfiniteQuery('get', '/v1/modules/{id}/videos', { params }, byCursor);
  const hasDramas = dramas.isError || dramas.data?.pages.some(({ items }) => items.length > 0);

  return (
    <>
      {module.sortRules.length > 1 && (
        <SegmentedButtons
          options={module.sortRules.map(({ sort, title }) => ({
            value: sort,
            label: title ?? t(`sorts.${sort}`),
          }))}
          value={query.sort}
          onChange={(sort) => setSearch({ sort, seed: randomId() }, { replace: true })}
        />
      )}
      {hasDramas && <DramaGrid query={dramas} empty={null} />}
      <CardGrid
        query={videos}
        empty={!dramas.isLoading && !hasDramas && <Empty title={t('nothingYet')} />}
      />
    </>
  );
}
