import { Group, Text } from '@mantine/core';
import { IconReceipt } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { byCursor } from '../../shared/api';
import { useFormat } from '../../shared/format';
import { Empty } from '../../shared/states';
import { api, byId } from '../backend/api';
import { cardQuery, titleOf } from '../backend/cards';
import { useEpisodeName } from '../drama/use-episodes';
import { PagedList } from '../shell/PagedList';
import { useT } from '../translations';

export function Statement() {
  const t = useT();
  const format = useFormat();
  const entries = api.useInfiniteQuery('get', '/v1/wallet/entries', {}, byCursor);

  return (
    <PagedList
      query={entries}
      empty={<Empty icon={IconReceipt} title={t('nothingYet')} hint={t('statement.emptyHint')} />}
    >
      {(items) =>
        items.map(({ sequence, kind, reference, at, amount, coins }) => (
          <Group key={sequence} justify="space-between" wrap="nowrap">
            <div>
              <Text size="sm" fw={600}>
                {t(`statement.kinds.${kind}`)}
                {/* Staff's reason is written for the viewer. Other references are ids. */}
                {(kind === 'GRANT' || kind === 'DEDUCTION') && ` · ${reference}`}
                {(kind === 'UNLOCK' || kind === 'UNLOCK_REVOKED') && <Unlocked id={reference} />}
              </Text>
              <Text size="xs" c="dimmed">
                {format.dateTime(at)}
              </Text>
            </div>
            <div style={{ flex: 'none', textAlign: 'end' }}>
              <Text fw={700} c={amount > 0 ? 'var(--gold)' : undefined}>
                {amount > 0 && '+'}
                {format.number(amount)}
              </Text>
              <Text size="xs" c="dimmed">
                {t('statement.after', { coins })}
              </Text>
            </div>
          </Group>
        ))
      }
    </PagedList>
  );
}

/** Names what an unlock opened. Its reference is a video's id, or a drama's if it took several. */
function Unlocked({ id }: { id: string }) {
  const episodeName = useEpisodeName();
  const video = useQuery({ ...cardQuery(id), staleTime: 'static' });
  const drama = api.useQuery('get', '/v1/dramas/{id}', byId(id), { enabled: video.isError }).data;
  const card = video.data;
  const names = card ? [titleOf(card), card.drama && episodeName(card)] : [drama?.title];
  return names.map((name) => name && ` · ${name}`);
}
