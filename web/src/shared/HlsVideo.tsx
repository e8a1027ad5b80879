import { IconVideoOff } from '@tabler/icons-react';
import { useRef, useState, type ComponentPropsWithoutRef } from 'react';
import { useTranslation } from 'react-i18next';
import { Empty } from './states';
import { useVideoSource } from './use-video-source';

/** Shows a `<video>` with the browser's own controls. Its `src` may be an HLS playlist. */
export function HlsVideo({ src, ...props }: ComponentPropsWithoutRef<'video'> & { src: string }) {
  const { t } = useTranslation();
  const ref = useRef<HTMLVideoElement>(null);
  const [failedSrc, setFailedSrc] = useState<string>();
  useVideoSource(ref, src, { onFailure: () => setFailedSrc(src) });

  if (failedSrc === src) return <Empty icon={IconVideoOff} title={t('playbackFailed')} />;
  return <video ref={ref} controls playsInline {...props} />;
}
