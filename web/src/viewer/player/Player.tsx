import { Button } from '@mantine/core';
import { IconVideoOff } from '@tabler/icons-react';
import { useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { Empty } from '../../shared/states';
import { useVideoSource } from '../../shared/use-video-source';
import type { Card } from '../backend/api';
import { Controls } from './Controls';
import css from './Player.module.css';
import { savePosition } from './positions';
import { useIsMuted } from './preferences';
import { HiddenTrack, useSubtitleChoice } from './Subtitles';
import { useAutoplay } from './use-autoplay';
import { useCatchUp } from './use-catch-up';
import { useCdnFailover } from './use-cdn-failover';
import type { Media } from './use-playback';
import { useWatchReports } from './use-watch-reports';

interface PlayerProps {
  card: Card;
  media: Media;
  /** Whether the viewer opened this video, and did not just come across it in a feed. */
  isChosen: boolean;
  /** Whether the slide is on screen. An inactive player only preloads. */
  active: boolean;
  onEnded: (() => void) | undefined;
  onSubtitle: (text: string) => void;
  /** Asks the server for newly signed URLs. */
  renew: () => Promise<Media | undefined>;
}

export function Player({ card, media, isChosen, active, onEnded, onSubtitle, renew }: PlayerProps) {
  const { t } = useTranslation();
  const ref = useRef<HTMLVideoElement>(null);
  // The position in seconds at which a source starts, so that a new URL resumes where the last
  // one failed.
  const resumeAt = useRef(media.startMs / 1000);
  const isMuted = useIsMuted();
  const [track] = useSubtitleChoice(media.subtitles ?? []);
  const { url, cdn, onFailure, retry } = useCdnFailover(media, renew);
  useVideoSource(ref, url, { onFailure, preloadOnly: !active, startAt: resumeAt });
  useWatchReports(ref, card.id, cdn, active);
  useAutoplay(ref, active);
  useCatchUp(ref, card.id, active && isChosen);

  return (
    <>
      <video
        ref={ref}
        className={css.video}
        hidden={!url}
        poster={card.coverUrl ?? undefined}
        playsInline
        preload="auto"
        muted={isMuted}
        loop={!onEnded}
        // Subtitles need CORS, which a plain file's host need not offer.
        crossOrigin={track && 'anonymous'}
        onEnded={onEnded}
        onLoadedMetadata={({ currentTarget: video }) => {
          video.dataset.upright = String(video.videoHeight > video.videoWidth * 1.5);
        }}
        onTimeUpdate={({ currentTarget: video }) => {
          // A source that is being removed reports a time of 0, which must not be saved.
          if (video.readyState < video.HAVE_CURRENT_DATA || !active) return;
          resumeAt.current = video.ended ? 0 : video.currentTime;
          savePosition(card.id, video);
        }}
      >
        {track && <HiddenTrack key={track.url} track={track} onText={onSubtitle} />}
      </video>
      {active && url && <Controls videoRef={ref} videoId={card.id} />}
      {!url && (
        <Empty icon={IconVideoOff} title={t('playbackFailed')}>
          <Button variant="default" onClick={retry}>
            {t('retry')}
          </Button>
        </Empty>
      )}
    </>
  );
}
