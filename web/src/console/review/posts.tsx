// This module has the tables of comments and danmaku that staff moderate.

import type { QueryKey } from '@tanstack/react-query';
import { hasCode, type Schemas } from '../../shared/api';
import { byId, client } from '../api';
import { ActionButton, rowButtonProps } from '../components/ActionButton';
import { TextLink, Time, UserLink, WrappingText } from '../components/cells';
import { EnumBadge } from '../components/EnumBadge';
import { Panel } from '../components/Page';
import { ListTable } from '../components/Table';
import { useList, type ReadPage } from '../components/use-list';
import { useHasRole } from '../roles';
import { useEnum, useT } from '../translations';

type Post = Pick<Schemas['Post'], 'id' | 'kind' | 'status' | 'text'>;

const change = ({ id, kind }: Post, body: Schemas['PostEdit']) =>
  client.PATCH(`/v1/admin/${kind === 'COMMENT' ? 'comments' : 'danmaku'}/{id}`, {
    ...byId(id),
    body,
  });

function PostActions({ post }: { post: Post }) {
  const t = useT();
  const { status, text } = post;
  return (
    <>
      {(status === 'HELD' || status === 'REMOVED') && (
        <ActionButton
          {...rowButtonProps}
          run={() => change(post, { status: 'VISIBLE' })}
          done={t('posts.published')}
        >
          {t(status === 'HELD' ? 'content.publish' : 'content.restore')}
        </ActionButton>
      )}
      {(status === 'HELD' || status === 'VISIBLE') && (
        <ActionButton
          {...rowButtonProps}
          run={() => change(post, { status: 'REMOVED' })}
          ask={{ title: t('posts.askRemove'), body: text }}
          done={t('posts.removed')}
        >
          {t('posts.remove')}
        </ActionButton>
      )}
    </>
  );
}

interface PostsProps {
  name: QueryKey;
  read: ReadPage<Schemas['Post']>;
  empty: string;
}

export function Posts({ name, read, empty }: PostsProps) {
  const mayModerate = useHasRole()('REVIEWER');
  const kinds = useEnum('TargetType');
  return (
    <Panel flush>
      <ListTable
        list={useList(name, read)}
        empty={empty}
        columns={{
          text: ({ text }) => <WrappingText>{text}</WrappingText>,
          kind: ({ kind }) => kinds.nameOf(kind),
          status: ({ status }) => <EnumBadge of="PostStatus" value={status} />,
          user: ({ authorId }) => <UserLink id={authorId} />,
          video: ({ videoId }) => <TextLink to={`/videos/${videoId}`}>{videoId}</TextLink>,
          time: ({ createdAt }) => <Time at={createdAt} ago />,
          actions: mayModerate && ((post) => <PostActions post={post} />),
        }}
      />
    </Panel>
  );
}

/** Lists the comments that viewers see under a video. */
export function VideoComments({ id }: { id: string }) {
  const t = useT();
  const mayModerate = useHasRole()('REVIEWER');
  const comments = useList(['comments', id], (page) =>
    client.GET('/v1/videos/{id}/comments', {
      params: { path: { id }, query: { ...page, sort: 'LATEST' } },
    }),
  );
  const actions = (comment: Schemas['Comment']) => {
    const post = { ...comment, kind: 'COMMENT' } as const;
    return (
      <>
        <ActionButton {...rowButtonProps} run={() => change(post, { pinned: !post.pinned })}>
          {t(post.pinned ? 'content.unpin' : 'content.pin')}
        </ActionButton>
        <PostActions post={post} />
      </>
    );
  };
  return (
    <Panel flush>
      <ListTable
        // Viewers cannot read the comments of a video that is not live.
        list={
          hasCode(comments.error, 'NOT_FOUND') ? { ...comments, data: [], error: null } : comments
        }
        empty={t('posts.noComments')}
        columns={{
          text: ({ text }) => <WrappingText>{text}</WrappingText>,
          user: ({ author }) => author && <UserLink id={author.id} name={author.nickname} />,
          time: ({ createdAt }) => <Time at={createdAt} ago />,
          likes: (comment) => comment.likeCount,
          replies: (comment) => comment.replyCount,
          actions: mayModerate && actions,
        }}
      />
    </Panel>
  );
}
