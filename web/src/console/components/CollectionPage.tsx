import { Button } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { Form, type Submission } from '../form/Form';
import { IdInput } from '../form/inputs';

import { useHasRole, type Role } from '../roles';
import { useT } from '../translations';
import { ActionButton, rowButtonProps } from './ActionButton';
import { Dialog } from './Dialog';
import { Page, Panel } from './Page';
import { ListTable, type Columns } from './Table';
import type { List } from './use-list';

interface Props<Doc> {
  /** The key of the page's translations. */
  name:
    'modules' | 'categories' | 'banners' | 'guides' | 'products' | 'filters' | 'staff' | 'webhooks';
  /** The role that may create, edit and delete. */
  role: Role;
  list: List<Doc>;
  columns: Columns<Doc>;
  blank: Partial<Doc>;
  put: (id: string, body: Omit<Doc, 'id'>) => Promise<unknown>;
  /** Saves only the changed fields. If it is absent, an edit sends the whole document to `put`. */
  patch?: (id: string, body: Partial<Doc>) => Promise<unknown>;
  remove?: { run: (id: string) => Promise<unknown>; warning: string };
  children: ReactNode | ((values: Doc) => ReactNode);
}

/** Shows a page with a table of small documents, and a dialog to create or edit one. */
export function CollectionPage<Doc extends { id: string; version: number }>(props: Props<Doc>) {
  const { name, list, columns, blank, put, patch, remove, children } = props;
  const t = useT();
  const mayWrite = useHasRole()(props.role);
  const [{ opened, chosen }, setDialog] = useState<{ opened: boolean; chosen?: Doc }>({
    opened: false,
  });
  const close = () => setDialog({ opened: false, chosen });
  // The document is read from the current list, so that the form notices someone else's edit.
  const saved = list.data?.find(({ id }) => id === chosen?.id) ?? chosen;

  const save = ({ values: { id, ...whole }, changes }: Submission<Doc>) =>
    saved && patch ? patch(id, changes) : put(id, whole);

  const actions = (doc: Doc) => (
    <>
      {columns.actions && columns.actions(doc)}
      <Button {...rowButtonProps} onClick={() => setDialog({ opened: true, chosen: doc })}>
        {t(mayWrite ? 'edit' : 'view')}
      </Button>
      {mayWrite && remove && (
        <ActionButton
          {...rowButtonProps}
          run={() => remove.run(doc.id)}
          ask={{ title: t('askDelete', { name: doc.id }), body: remove.warning }}
          done={t('deleted')}
        >
          {t('delete')}
        </ActionButton>
      )}
    </>
  );

  return (
    <Page
      title={t(`${name}.title`)}
      hint={t(`${name}.hint`)}
      actions={
        mayWrite && (
          <Button leftSection={<IconPlus size={16} />} onClick={() => setDialog({ opened: true })}>
            {t(`${name}.create`)}
          </Button>
        )
      }
    >
      <Panel flush>
        <ListTable list={list} columns={{ ...columns, actions }} empty={t(`${name}.empty`)} />
      </Panel>
      <Dialog wide title={saved?.id ?? t(`${name}.create`)} opened={opened} onClose={close}>
        <Form
          key={saved?.id}
          saved={saved ?? ({ ...blank, id: '', version: 0 } as Doc)}
          submit={save}
          readOnly={!mayWrite}
          done={t('saved')}
          onDone={close}
        >
          {(values) => (
            <>
              {!saved && <IdInput />}
              {typeof children === 'function' ? children(values) : children}
            </>
          )}
        </Form>
      </Dialog>
    </Page>
  );
}
