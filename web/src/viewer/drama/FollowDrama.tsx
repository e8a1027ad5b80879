import { Button } from '@mantine/core';
import { IconCheck, IconPlus } from '@tabler/icons-react';
import type { Schemas } from '../../shared/api';
import { byId, client, refreshViewer } from '../backend/api';
import { useAction } from '../backend/use-action';
import { restartFollowing } from '../reel/use-feed';
import { useT } from '../translations';

export function FollowDrama({ drama: { id, followed } }: { drama: Schemas['DramaDetail'] }) {
  const t = useT();
  const follow = useAction(
    (followed: boolean) => client.PATCH('/v1/me/dramas/{id}', { ...byId(id), body: { followed } }),
    { onSuccess: () => Promise.all([restartFollowing(), refreshViewer()]) },
  );
  return (
    <Button
      variant="default"
      size="md"
      px="md"
      loading={follow.isPending}
      leftSection={followed ? <IconCheck size={18} /> : <IconPlus size={18} />}
      onClick={() => follow.mutate(!followed)}
    >
      {t(followed ? 'drama.following' : 'drama.follow')}
    </Button>
  );
}
