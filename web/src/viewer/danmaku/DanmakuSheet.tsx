import { notifications } from '@mantine/notifications';
import { useRef } from 'react';
import { dataOf, type Schemas } from '../../shared/api';
import { client, queryClient } from '../backend/api';
import { useAction } from '../backend/use-action';
import { positionOf } from '../player/positions';
import { useDanmakuShown } from '../player/preferences';
import { Composer } from '../shell/Composer';
import { Sheet, type Openable } from '../shell/Sheet';
import { useT } from '../translations';
import { segmentQuery } from './segments';

export function DanmakuSheet({ videoId, ...sheet }: Openable & { videoId: string }) {
  const t = useT();
  const [, setDanmakuShown] = useDanmakuShown();
  // The position is fixed at the first try, because a retry must send the same request.
  const draft = useRef({ key: '', positionMs: 0 });
  const send = useAction(
    (text: string, header) => {
      const key = header['Idempotency-Key'];
      if (draft.current.key !== key) {
        draft.current = { key, positionMs: positionOf(videoId) ?? 0 };
      }
      const body = { text, positionMs: draft.current.positionMs };
      const params = { path: { id: videoId }, header };
      return dataOf(client.POST('/v1/videos/{id}/danmaku', { params, body }));
    },
    {
      onSuccess(sent) {
        const { queryKey } = segmentQuery(videoId, sent.positionMs);
        queryClient.setQueryData<Schemas['List_Danmaku']>(
          queryKey,
          (list) => list && { ...list, items: [...list.items, sent] },
        );
        setDanmakuShown(true);
        // Nothing moves across a paused video, so the danmaku itself is no confirmation.
        notifications.show({ color: 'teal', message: t('danmaku.sent') });
        sheet.onClose();
      },
    },
  );

  return (
    <Sheet title={t('danmaku.write')} {...sheet}>
      <Composer label={t('danmaku.placeholder')} maxLength={100} action={send} focused />
    </Sheet>
  );
}
