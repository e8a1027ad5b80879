// This module shows the videos and the drama that a review would publish.

import { Anchor, Button, Group, Image, SimpleGrid, Stack } from '@mantine/core';
import { useState } from 'react';
import type { Schemas } from '../../shared/api';
import { HlsVideo } from '../../shared/HlsVideo';
import { safeLink } from '../../shared/links';
import { Player } from '../catalogue/Player';
import { DramaPrice, VideoPrice } from '../catalogue/Price';
import { DescriptionList, Panel } from '../components/Page';
import { labelOf } from '../form/field';
import { useEnum, useT } from '../translations';

type Video = Schemas['ReviewedVideo'];

/**
 * Every submission repeats these fields to identify its episode, so they are not listed as changes.
 */
const IDENTITY_FIELDS = ['id', 'kind', 'dramaId', 'episodeNumber'];

const unselectedVariant = (transcode: Video['transcode']) =>
  transcode?.failure ? 'outline' : 'default';

export function ProposedVideos({ videos }: { videos: Video[] }) {
  const t = useT();
  const [chosenId, choose] = useState<string>();
  const chosen = videos.find(({ id }) => id === chosenId) ?? videos[0];
  if (!chosen) return null;
  return (
    <Panel>
      <Stack>
        {videos.length > 1 && (
          <Group gap={6} role="group" aria-label={t('labels.episodes')}>
            {videos.map(({ id, proposed: { episodeNumber }, transcode }) => (
              <Button
                key={id}
                size="xs"
                variant={id === chosen.id ? 'filled' : unselectedVariant(transcode)}
                aria-pressed={id === chosen.id}
                onClick={() => choose(id)}
              >
                {episodeNumber || t('dramas.trailer')}
              </Button>
            ))}
          </Group>
        )}
        <ProposedVideo key={chosen.id} video={chosen} />
      </Stack>
    </Panel>
  );
}

function Cover({ src }: { src: string }) {
  const t = useT();
  return <Image src={src} alt={t('labels.coverUrl')} radius="sm" h={120} w="auto" />;
}

function FileLink({ href, children }: { href: string; children: string }) {
  return (
    <Anchor href={safeLink(href)?.href} target="_blank" rel="noreferrer" inherit display="block">
      {children}
    </Anchor>
  );
}

function ProposedVideo({ video }: { video: Video }) {
  const t = useT();
  const states = useEnum('TranscodeStatus');
  const { id, proposed, changed, transcode, subtitleSourceUrls } = video;
  // The first URL is kept, because each reply signs a new one, which would restart the video.
  const [source] = useState(
    video.sourceUrl ?? (changed.includes('playUrl') ? proposed.playUrl : null),
  );
  const cover = video.coverSourceUrl ?? proposed.coverUrl;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      {source ? <HlsVideo src={source} className="player" /> : <Player id={id} />}
      <DescriptionList
        of={{
          id,
          title: proposed.title,
          description: proposed.description,
          tags: proposed.tags?.join(', '),
          access: <VideoPrice of={proposed} />,
          coverUrl: cover && <Cover src={cover} />,
          changed: changed
            .filter((name) => !IDENTITY_FIELDS.includes(name))
            .map(labelOf)
            .join(', '),
          file: source && (
            <FileLink href={video.sourceUrl ?? source}>{t('reviews.original')}</FileLink>
          ),
          subtitles:
            subtitleSourceUrls.length > 0 &&
            subtitleSourceUrls.map((url, index) => (
              <FileLink key={index} href={url}>{`${t('labels.file')} ${index + 1}`}</FileLink>
            )),
          transcode: transcode && states.nameOf(transcode.status),
          renditions: transcode?.renditions.map(({ name }) => name).join(', '),
          reason: transcode?.failure ?? transcode?.lastFault,
        }}
      />
    </SimpleGrid>
  );
}

export function ProposedDrama({ drama }: { drama: Schemas['DramaDetails'] }) {
  const t = useT();
  const { title, subtitle, description, storyLine, director, licenceNumber, coverUrl, posterUrl } =
    drama;
  return (
    <Panel title={t('enums.ReviewTarget.DRAMA')}>
      <DescriptionList
        of={{
          ...{ title, subtitle, description, storyLine, director, licenceNumber },
          pricing: <DramaPrice of={drama} />,
          tags: drama.tags?.join(', '),
          cast: drama.cast?.map(({ name }) => name).join(', '),
          coverUrl: coverUrl && <Cover src={coverUrl} />,
          posterUrl: posterUrl && <Cover src={posterUrl} />,
        }}
      />
    </Panel>
  );
}
