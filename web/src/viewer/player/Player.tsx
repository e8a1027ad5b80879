import { Button } from '@mantine/core';
import { IconVideoOff } from '@tabler/icons-react';
import { useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { Schemas } from '../../shared/api';
import { Empty } from '../../shared/states';
import { useVideoSource } from '../../shared/use-video-source';
import type { Card } from '../backend/api';
import { Controls } from './Controls';
import css from './Player.module.css';
import { savePosition } from './positions';
import { useIsMuted } from './preferences';
import { useAutoplay } from './use-autoplay';
import { useCdnFailover } from './use-cdn-failover';
import { useWatchReports } from './use-watch-reports';

interface PlayerProps {
  card: Card;
  playback: Schemas['Playback'];
  preferFeedCut: boolean;
  startMs: number;
  /** Whether the slide is on screen. An inactive player only preloads. */
  active: boolean;
  onEnded: (() => void) | undefined;
  /** Asks the server for newly signed URLs. */
  onRefreshUrls: () => void;
}

export function Player({
  card,
  playback,
  preferFeedCut,
  startMs,
  active,
  onEnded,
  onRefreshUrls,
}: PlayerProps) {
  const { t, i18n } = useTranslation();
  const ref = useRef<HTMLVideoElement>(null);
  // The position in seconds at which a source starts, so that the backup resumes where the first
  // failed.
  const resumeAt = useRef(startMs / 1000);
  const isMuted = useIsMuted();
  const { url, cdn, onFailure } = useCdnFailover(playback, preferFeedCut, onRefreshUrls);
  useVideoSource(ref, url, { onFailure, preloadOnly: !active });
  useWatchReports(ref, card.id, cdn, active);
  useAutoplay(ref, active);

  if (!url) {
    return (
      <Empty icon={IconVideoOff} title={t('playbackFailed')}>
        <Button variant="default" onClick={onRefreshUrls}>
          {t('retry')}
        </Button>
      </Empty>
    );
  }

  const subtitles = playback.subtitles ?? [];
  const preferred = subtitles.find(({ language }) =>
    i18n.language.startsWith(language.slice(0, 2)),
  );
  return (
    <>
      <video
        ref={ref}
        className={css.video}
        poster={card.coverUrl ?? undefined}
        playsInline
        preload="auto"
        muted={isMuted}
        loop={!onEnded}
        // Subtitles need CORS, which a plain file's host need not offer.
        crossOrigin={preferred && 'anonymous'}
        onEnded={onEnded}
        onLoadedMetadata={({ currentTarget: video }) => {
          video.dataset.upright = String(video.videoHeight > video.videoWidth * 1.5);
          if (resumeAt.current > 0) video.currentTime = resumeAt.current;
        }}
        onTimeUpdate={({ currentTarget: video }) => {
          // A source that is being removed reports a time of 0, which must not be saved.
          if (video.readyState < video.HAVE_METADATA) return;
          resumeAt.current = video.currentTime;
          savePosition(card.id, video);
        }}
      >
        {preferred && <track default src={preferred.url} srcLang={preferred.language} />}
      </video>
      {active && <Controls videoRef={ref} videoId={card.id} />}
    </>
  );
}
