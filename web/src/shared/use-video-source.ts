import { useEffect, useEffectEvent, type RefObject } from 'react';

interface Options {
  /** Called when the URL cannot be played and the player has given up on it. */
  onFailure: () => void;
  /** Whether to fetch only the first seconds, for a video that may be played next. */
  preloadOnly?: boolean;
  /** Holds the position, in seconds, at which each URL starts. */
  startAt?: RefObject<number>;
}

const PRELOAD_SECONDS = 4;
const MAX_FAILED_LOADS = 2;

const EDGE_TICKET = /\/edge\/[^/]+\//;

/**
 * The CDN redirects a request whose ticket is some minutes old through the API, which gives it a new
 * one. Putting that in the later requests saves a call to the API for each segment.
 */
function withLatestTicket() {
  let ticket: string | undefined;
  return (request: XMLHttpRequest, url: string) => {
    request.addEventListener('readystatechange', () => {
      ticket = EDGE_TICKET.exec(request.responseURL)?.[0] ?? ticket;
    });
    request.open('GET', ticket ? url.replace(EDGE_TICKET, ticket) : url);
  };
}

/** Plays an HLS playlist or a plain file in a `<video>`. The HLS library loads on first use. */
export function useVideoSource(
  ref: RefObject<HTMLVideoElement | null>,
  url: string | null | undefined,
  { onFailure, preloadOnly = false, startAt }: Options,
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
      const startPosition = startAt?.current ?? 0;
      if (!Hls?.isSupported()) {
        // The browser plays a plain file by itself, and an iPhone plays HLS by itself too.
        video.addEventListener('error', () => fail(), { signal });
        const seek = () => (video.currentTime = startPosition);
        if (startPosition > 0) video.addEventListener('loadedmetadata', seek, { signal });
        video.src = url;
        return;
      }
      const hls = new Hls({ startPosition, xhrSetup: withLatestTicket() });
      signal.addEventListener('abort', () => hls.destroy());
      if (isPreloading()) {
        const usual = hls.config.maxMaxBufferLength;
        hls.config.maxMaxBufferLength = PRELOAD_SECONDS;
        video.addEventListener('play', () => (hls.config.maxMaxBufferLength = usual), { signal });
      }
      // Left alone, hls.js would try a host that refuses it for half a minute.
      let failedLoads = 0;
      let hasFailed = false;
      hls.on(Hls.Events.FRAG_LOADED, () => (failedLoads = 0));
      hls.on(Hls.Events.ERROR, (_event, { fatal, type, response }) => {
        if (hasFailed) return;
        if (type === Hls.ErrorTypes.NETWORK_ERROR && navigator.onLine) failedLoads++;
        const status = response?.code ?? 0;
        const isRefused = status >= 400 && status < 500;
        if (!fatal && !isRefused && failedLoads < MAX_FAILED_LOADS) return;
        hasFailed = true;
        hls.stopLoad();
        fail();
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
  }, [ref, url, startAt]);
}
