import { useState } from 'react';
import { byCursor, randomId, type Schemas } from '../../shared/api';
import { Empty } from '../../shared/states';
import { api } from '../backend/api';
import { SegmentedButtons } from '../shell/SegmentedButtons';
import { useT } from '../translations';
import { CardGrid, DramaGrid } from './Tiles';

export function Latest() {
  const t = useT();
  const latest = api.useInfiniteQuery('get', '/v1/latest', {}, byCursor);
  return <CardGrid query={latest} empty={<Empty title={t('nothingYet')} />} />;
}

export function Module({ module }: { module: Schemas['List_ModuleSummary']['items'][number] }) {
  const t = useT();
  // The seed keeps a random order stable across pages. Choosing the order again makes a new seed.
  const [query, setQuery] = useState(() => ({
    sort: module.sortRules[0]?.sort ?? 'LATEST',
    seed: randomId(),
  }));
  const params = { path: { id: module.id }, query };
  const dramas = api.useInfiniteQuery('get', '/v1/modules/{id}/dramas', { params }, byCursor);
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
          onChange={(sort) => setQuery({ sort, seed: randomId() })}
        />
      )}
      {hasDramas && <DramaGrid query={dramas} empty={null} />}
      <CardGrid
        query={videos}
        empty={dramas.isSuccess && !hasDramas && <Empty title={t('nothingYet')} />}
      />
    </>
  );
}
