import { Anchor, Stack } from '@mantine/core';
import { useState } from 'react';
import { byCursor } from '../../shared/api';
import { api, byId } from '../backend/api';
import { PagedList } from '../shell/PagedList';
import { useT } from '../translations';
import { CommentRow, type Comment } from './CommentRow';

export const without = (comments: Comment[], others: Comment[]) =>
  comments.filter(({ id }) => !others.some((other) => other.id === id));

interface ThreadProps {
  root: Comment;
  /** The replies that the viewer has written since the sheet opened. */
  ownComments: Comment[];
  onReply: (comment: Comment) => void;
}

export function Thread({ root, ownComments, onReply }: ThreadProps) {
  const t = useT();
  const [isExpanded, setIsExpanded] = useState(false);
  const [isDeleted, setIsDeleted] = useState(root.status === 'DELETED');
  const replies = api.useInfiniteQuery('get', '/v1/comments/{id}/replies', byId(root.id), {
    ...byCursor,
    enabled: isExpanded,
    gcTime: 0,
  });
  const rows = (comments: Comment[]) =>
    comments.map((comment) => (
      <CommentRow key={comment.id} comment={comment} onReply={isDeleted ? undefined : onReply} />
    ));

  return (
    <Stack gap="xs">
      <CommentRow comment={root} onReply={onReply} onDeleted={() => setIsDeleted(true)} />
      {(root.replyCount > 0 || ownComments.length > 0) && (
        <Stack gap="xs" pl={48}>
          {isExpanded && (
            <PagedList query={replies} empty={null}>
              {(listed) => rows(without(listed, ownComments))}
            </PagedList>
          )}
          {!isExpanded && root.replyCount > 0 && (
            <Anchor
              component="button"
              size="xs"
              fw={600}
              ta="start"
              onClick={() => setIsExpanded(true)}
            >
              {t('comments.replies', { count: root.replyCount })}
            </Anchor>
          )}
          {rows(ownComments)}
        </Stack>
      )}
    </Stack>
  );
}
