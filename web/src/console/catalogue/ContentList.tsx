import { IconUpload } from '@tabler/icons-react';
import { Time, TitleCell } from '../components/cells';
import { LinkButton, Page, Panel } from '../components/Page';
import { SearchBox } from '../components/SearchBox';
import { ListTable, type Columns } from '../components/Table';
import { useParam } from '../components/url-state';
import { useList, type ReadPage } from '../components/use-list';
import { useHasRole } from '../roles';
import { useT } from '../translations';
import { ContentStatus, type Content, type ContentKind } from './content';

interface Props<Row> {
  kind: ContentKind;
  find: (q: string | undefined) => ReadPage<Row>;
  columns: Columns<Row>;
  uploadPath: string;
}

/** Shows a searchable list of videos or dramas. */
export function ContentList<Row extends Content>({ kind, find, columns, uploadPath }: Props<Row>) {
  const t = useT();
  const [q] = useParam('q');
  const list = useList([kind, q], find(q));
  const upload = useHasRole()('EDITOR') && (
    <LinkButton to={uploadPath} leftSection={<IconUpload size={16} />}>
      {t(`${kind}.create`)}
    </LinkButton>
  );
  return (
    <Page title={t(`${kind}.title`)} actions={upload}>
      <Panel flush actions={<SearchBox label={t('content.search')} />}>
        <ListTable
          list={list}
          empty={q ? t('nothingMatches', { q }) : t(`${kind}.empty`)}
          columns={{
            title: ({ id, title, coverUrl }) => (
              <TitleCell id={id} title={title} picture={coverUrl ?? null} to={`/${kind}/${id}`} />
            ),
            status: (row) => <ContentStatus of={row} explained />,
            ...columns,
            score: (row) => row.recommendScore,
            updatedAt: (row) => <Time at={row.updatedAt} ago />,
          }}
        />
      </Panel>
    </Page>
  );
}
