import { Image, ScrollArea } from '@mantine/core';
import { IconVideoOff } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { dataOf, hasCode } from '../../shared/api';
import { HlsVideo } from '../../shared/HlsVideo';
import { Empty, Loaded } from '../../shared/states';
import { byId, client } from '../api';
import { useT } from '../translations';

/** Plays a video for staff, whatever its price or status. */
export function Player({ id, poster }: { id: string; poster?: string | null }) {
  const t = useT();
  const playback = useQuery({
    queryKey: ['playback', id],
    queryFn: () => dataOf(client.POST('/v1/admin/videos/{id}/play', byId(id))),
    // Each reply has a newly signed URL, so refetching would restart the video.
    staleTime: 'static',
    gcTime: 0,
  });
  const nothing = <Empty icon={IconVideoOff} title={t('videos.noMedia')} />;
  if (hasCode(playback.error, 'NOT_FOUND')) return nothing;
  return (
    <Loaded query={playback}>
      {({ url, pages = [] }) => {
        if (url) return <HlsVideo src={url} poster={poster ?? undefined} className="player" />;
        if (pages.length === 0) return nothing;
        return (
          <ScrollArea h={420}>
            {pages.map((page, index) => (
              <Image key={index} src={page} alt="" loading="lazy" />
            ))}
          </ScrollArea>
        );
      }}
    </Loaded>
  );
}
