import { client } from '../api';
import { ContentList } from './ContentList';
import { DramaPrice } from './Price';

export default function Dramas() {
  return (
    <ContentList
      kind="dramas"
      uploadPath="/upload/drama"
      find={(q) => (page) => client.GET('/v1/admin/dramas', { params: { query: { ...page, q } } })}
      columns={{
        pricing: (drama) => <DramaPrice of={drama} />,
        episodes: (drama) => drama.episodeCount,
        plays: (drama) => drama.playCount,
      }}
    />
  );
}
