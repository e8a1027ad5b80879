import type { Schemas } from '../../shared/api';
import { byId, client } from '../api';
import { TitleCell } from '../components/cells';
import { CollectionPage } from '../components/CollectionPage';
import { FieldRow, typedFields } from '../form';
import { optionLabel, toOptions, useCategories } from '../lists';
import { useT } from '../translations';

const Field = typedFields<Schemas['Category']>();
const PATH = '/v1/admin/categories/{id}';

export default function Categories() {
  const t = useT();
  const categories = useCategories();
  const options = toOptions(categories);
  return (
    <CollectionPage
      name="categories"
      role="EDITOR"
      list={categories}
      blank={{ sort: 0 }}
      put={(id, body) => client.PUT(PATH, { ...byId(id), body })}
      remove={{
        run: (id) => client.DELETE(PATH, byId(id)),
        warning: t('categories.deleteWarning'),
      }}
      columns={{
        name: ({ id, name }) => <TitleCell id={id} title={name} />,
        parentId: ({ parentId }) => optionLabel(options, parentId),
        sort: (category) => category.sort,
      }}
    >
      {({ version }) => (
        <FieldRow>
          <Field.Text name="name" required />
          {version === 0 && (
            <Field.SingleSelect name="parentId" options={options} none={t('none')} searchable />
          )}
          <Field.NumberField name="sort" signed />
        </FieldRow>
      )}
    </CollectionPage>
  );
}
