import { CloseButton, Group, Stack, Text } from '@mantine/core';
import { IconMessageCircle } from '@tabler/icons-react';
import { useRef, useState } from 'react';
import { byCursor, dataOf } from '../../shared/api';
import { Empty } from '../../shared/states';
import { useNameOf } from '../account/Person';
import { api, client } from '../backend/api';
import { countComment } from '../backend/cards';
import { useAction } from '../backend/use-action';
import { Composer } from '../shell/Composer';
import { PagedList } from '../shell/PagedList';
import { SegmentedButtons } from '../shell/SegmentedButtons';
import { Sheet, type Openable } from '../shell/Sheet';
import { useT } from '../translations';
import { Banners } from './Banners';
import type { Comment } from './CommentRow';
import { Thread, without } from './Thread';

const SORTS = ['HOT', 'LATEST'] as const;

export function CommentsSheet({ videoId, ...sheet }: Openable & { videoId: string }) {
  const t = useT();
  return (
    <Sheet title={t('comments.title')} tall {...sheet}>
      <Comments id={videoId} />
    </Sheet>
  );
}

function Comments({ id }: { id: string }) {
  const t = useT();
  const nameOf = useNameOf();
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [sort, setSort] = useState<(typeof SORTS)[number]>('HOT');
  const [parent, setParent] = useState<Comment>();
  // The viewer's new comments stay visible, wherever the list's order would put them.
  const [ownComments, setOwnComments] = useState<Comment[]>([]);

  const params = { path: { id }, query: { sort } };
  const comments = api.useInfiniteQuery(
    'get',
    '/v1/videos/{id}/comments',
    { params },
    { ...byCursor, gcTime: 0 },
  );
  const write = useAction(
    (body: { text: string; parentId?: string }, header) =>
      dataOf(client.POST('/v1/videos/{id}/comments', { params: { path: { id }, header }, body })),
    {
      onSuccess(comment) {
        setOwnComments((others) => [...others, comment]);
        setParent(undefined);
        if (comment.status === 'VISIBLE') countComment(id, true);
        if (!comment.rootId) list.current?.scrollTo({ top: 0 });
      },
    },
  );

  const own = ownComments.filter((comment) => !comment.rootId).reverse();
  const threads = (roots: Comment[]) =>
    roots.map((root) => (
      <Thread
        key={root.id}
        root={root}
        ownComments={ownComments.filter((comment) => comment.rootId === root.id)}
        onReply={(comment) => {
          setParent(comment);
          input.current?.focus();
        }}
      />
    ));
  const emptyState = (
    <Empty icon={IconMessageCircle} title={t('comments.empty')} hint={t('comments.emptyHint')} />
  );

  return (
    <>
      <Stack ref={list} flex={1} mih={0} style={{ overflowY: 'auto' }} m={-4} p={4}>
        <Banners scene="COMMENT_TOP" />
        <SegmentedButtons
          options={SORTS.map((value) => ({ value, label: t(`sorts.${value}`) }))}
          value={sort}
          onChange={setSort}
        />
        {threads(own)}
        <PagedList query={comments} empty={own.length === 0 && emptyState}>
          {(listed) => threads(without(listed, own))}
        </PagedList>
      </Stack>
      {parent && (
        <Group justify="space-between" wrap="nowrap">
          <Text size="sm" c="dimmed" truncate>
            {t('comments.replyingTo', { name: nameOf(parent.author) })}
          </Text>
          <CloseButton
            aria-label={t('comments.cancelReply')}
            onClick={() => setParent(undefined)}
          />
        </Group>
      )}
      <Composer
        ref={input}
        label={t('comments.placeholder')}
        maxLength={2000}
        action={{
          isPending: write.isPending,
          mutate: (text, then) => write.mutate({ text, parentId: parent?.id }, then),
        }}
      />
    </>
  );
}
