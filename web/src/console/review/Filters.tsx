import { Text } from '@mantine/core';
import type { Schemas } from '../../shared/api';
import { byId, client } from '../api';
import { TitleCell } from '../components/cells';
import { CollectionPage } from '../components/CollectionPage';
import { EnumBadge } from '../components/EnumBadge';
import { useList } from '../components/use-list';
import { typedFields } from '../form';
import { WordList } from '../form/inputs';
import { useT } from '../translations';

const Field = typedFields<Schemas['FilterList']>();
const PATH = '/v1/admin/filters/{id}';

export default function Filters() {
  const t = useT();
  return (
    <CollectionPage
      name="filters"
      role="REVIEWER"
      list={useList(['filters'], () => client.GET('/v1/admin/filters'))}
      blank={{ action: 'HOLD', words: [] }}
      put={(id, body) => client.PUT(PATH, { ...byId(id), body })}
      remove={{ run: (id) => client.DELETE(PATH, byId(id)), warning: t('filters.deleteWarning') }}
      columns={{
        id: ({ id }) => <TitleCell id={id} title={null} />,
        action: ({ action }) => <EnumBadge of="FilterAction" value={action} />,
        words: ({ words }) => (
          <Text size="sm" truncate maw={420}>
            {words.slice(0, 30).join(', ')}
          </Text>
        ),
        count: ({ words }) => words.length,
      }}
    >
      <Field.EnumSelect name="action" of="FilterAction" />
      <WordList name="words" rows={6} required />
      <Field.Toggle name="insideWords" />
    </CollectionPage>
  );
}
