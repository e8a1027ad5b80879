import { clockTime } from '../../shared/format';
import { client } from '../api';
import { useEnum } from '../translations';
import { ContentList } from './ContentList';
import { VideoPrice } from './Price';

export default function Videos() {
  const kinds = useEnum('VideoKind');
  return (
    <ContentList
      kind="videos"
      uploadPath="/upload/video"
      find={(q) => (page) => client.GET('/v1/admin/videos', { params: { query: { ...page, q } } })}
      columns={{
        kind: ({ kind = 'SHORT' }) => kinds.nameOf(kind),
        access: (video) => <VideoPrice of={video} />,
        duration: ({ durationMs }) => durationMs != null && clockTime(durationMs),
        likes: (video) => video.likeCount,
      }}
    />
  );
}
