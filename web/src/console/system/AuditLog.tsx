import { Badge, Stack } from '@mantine/core';
import { client, type ItemOf } from '../api';
import { inRow } from '../kit/Action';
import { SearchBox, useParam } from '../kit/address';
import { Code, Prose, Time } from '../kit/cells';
import { DialogButton } from '../kit/Dialog';
import { Facts, Page, Panel } from '../kit/Page';
import { ListTable } from '../kit/Table';
import { useList } from '../kit/use-list';
import { nameOfActor } from '../roles';
import { useT } from '../words';

export default function AuditLog() {
  const t = useT();
  const [q] = useParam('q');
  const actor = !q || q.includes(':') ? q : `staff:${q}`;
  const entries = useList(['audit-log', actor], (page) =>
    client.GET('/v1/admin/audit-log', { params: { query: { ...page, actor } } }),
  );
  return (
    <Page title={t('log.title')} hint={t('log.hint')}>
      <Panel flush actions={<SearchBox label={t('log.search')} />}>
        <ListTable
          list={entries}
          empty={q ? t('nothingMatches', { q }) : t('log.empty')}
          columns={{
            time: ({ at }) => <Time at={at} />,
            actor: ({ actor }) => nameOfActor(actor),
            request: ({ method, path }) => (
              <Prose>
                <Code>{`${method} ${path}`}</Code>
              </Prose>
            ),
            outcome: ({ status }) =>
              status != null && <Badge color={status < 400 ? 'teal' : 'red'}>{status}</Badge>,
            actions: (entry) => (
              <DialogButton
                {...inRow}
                wide
                label={t('view')}
                title={`${entry.method} ${entry.path}`}
              >
                {() => <Entry entry={entry} />}
              </DialogButton>
            ),
          }}
        />
      </Panel>
    </Page>
  );
}

function Entry({
  entry: { at, actor, requestId, body, bodyBytes, lastRepeatedAt },
}: {
  entry: ItemOf<'List_LogEntry'>;
}) {
  return (
    <Stack>
      <Facts
        of={{
          time: <Time at={at} />,
          lastRepeatedAt: lastRepeatedAt && <Time at={lastRepeatedAt} />,
          actor,
          requestId,
          bodyBytes,
        }}
      />
      {body && <pre className="code">{JSON.stringify(JSON.parse(body), null, 2)}</pre>}
    </Stack>
  );
}
