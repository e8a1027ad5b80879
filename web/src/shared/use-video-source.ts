import { useEffect, useEffectEvent, type RefObject } from 'react';

interface Options {
  /** Called when the URL cannot be played and the player has given up on it. */
  onFailure: () => void;
  /** Whether to fetch only the first seconds, for a video that may be played next. */
  preloadOnly?: boolean;
}

const PRELOAD_SECONDS = 4;

/** Plays an HLS playlist or a plain file in a `<video>`. The HLS library loads on first use. */
export function useVideoSource(
  ref: RefObject<HTMLVideoElement | null>,
  url: string | null | undefined,
  { onFailure, preloadOnly = false }: Options,
) {
  const fail = useEffectEvent(onFailure);
  const isPreloading = useEffectEvent(() => preloadOnly);

  useEffect(() => {
    const video = ref.current;
    if (!video || !url) return;
    const cleanup = new AbortController();
    const { signal } = cleanup;

    const attach = async () => {
      const Hls = /\.m3u8(\?|$)/.test(url) ? (await import('hls.js/light')).default : undefined;
      if (signal.aborted) return;
      if (!Hls?.isSupported()) {
        // The browser plays a plain file by itself, and an iPhone plays HLS by itself too.
        video.addEventListener('error', () => fail(), { signal });
        video.src = url;
        return;
      }
      const hls = new Hls();
      signal.addEventListener('abort', () => hls.destroy());
      if (isPreloading()) {
        const usual = hls.config.maxMaxBufferLength;
        hls.config.maxMaxBufferLength = PRELOAD_SECONDS;
        video.addEventListener('play', () => (hls.config.maxMaxBufferLength = usual), { signal });
      }
      hls.on(Hls.Events.ERROR, (_event, { fatal }) => {
        if (fatal) fail();
      });
      hls.loadSource(url);
      hls.attachMedia(video);
    };
    attach().catch(() => {
      if (!signal.aborted) fail();
    });

    return () => {
      cleanup.abort();
      // Removing the source and reloading makes the browser release the connection and the decoder.
      video.removeAttribute('src');
      video.load();
    };
  }, [ref, url]);
}
