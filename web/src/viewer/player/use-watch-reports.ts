import { useEffect, useEffectEvent, type RefObject } from 'react';
import { randomId, type Schemas } from '../../shared/api';
import { client, inBackground } from '../backend/api';
import { flush, report } from '../backend/interactions';
import { learnPosition, positionOf } from './positions';

type Cdn = string | null | undefined;

const REPORT_EVERY_MS = 15_000;
/** The server counts one quality report from a viewer in this long. */
const QUALITY_EVERY_MS = 5 * 60_000;
let nextGoodReportAt = 0;

/** Tells the server how a host is doing, so that it can send viewers to a better one. */
export function reportQuality(cdn: Cdn, quality: Omit<Schemas['PlaybackReport'], 'cdn'>) {
  const isGood = !quality.failed && !quality.stalledMs;
  if (!cdn || (isGood && Date.now() < nextGoodReportAt)) return;
  nextGoodReportAt = Date.now() + QUALITY_EVERY_MS;
  inBackground(client.POST('/v1/playback-reports', { body: { cdn, ...quality }, keepalive: true }));
}

function stopwatch() {
  let total = 0;
  let since: number | undefined;
  const read = () => Math.round(total + (since === undefined ? 0 : performance.now() - since));
  return {
    read,
    start: () => (since ??= performance.now()),
    stop() {
      total = read();
      since = undefined;
    },
  };
}

/**
 * Reports one playback, which lasts while the slide is active: a `VIEW` when it starts, and a `WATCH`
 * with the time so far every 15 seconds and whenever it stops. Paused and stalled time is left out.
 */
export function useWatchReports(
  ref: RefObject<HTMLVideoElement | null>,
  videoId: string,
  cdn: Cdn,
  active: boolean,
) {
  const currentCdn = useEffectEvent(() => cdn);

  useEffect(() => {
    const video = ref.current;
    if (!video || !active) return;
    const sessionId = randomId();
    const watched = stopwatch();
    const stalled = stopwatch();
    let started = false;
    let reportedMs = 0;

    const send = (type: 'VIEW' | 'WATCH', progress = {}) =>
      report({ type, videoId, sessionId, occurredAt: new Date().toISOString(), ...progress });
    const sendProgress = () => {
      if (watched.read() === reportedMs) return;
      reportedMs = watched.read();
      const positionMs = positionOf(videoId);
      if (positionMs !== undefined) learnPosition(videoId, positionMs);
      send('WATCH', { watchMs: reportedMs, positionMs });
    };
    const onPlaying = () => {
      if (!started) send('VIEW');
      started = true;
      stalled.stop();
      watched.start();
    };
    const onWaiting = () => {
      watched.stop();
      // Waiting for the first frame, or after a seek, is not a stall.
      if (started && !video.seeking) stalled.start();
    };
    const onStop = () => {
      watched.stop();
      stalled.stop();
      sendProgress();
    };

    // Someone who pauses may go on with another device.
    const onPause = () => {
      onStop();
      if (!video.ended) void flush();
    };

    const left = new AbortController();
    const { signal } = left;
    video.addEventListener('playing', onPlaying, { signal });
    video.addEventListener('waiting', onWaiting, { signal });
    video.addEventListener('pause', onPause, { signal });
    video.addEventListener('emptied', onStop, { signal });
    document.addEventListener('visibilitychange', sendProgress, { signal });
    const timer = setInterval(sendProgress, REPORT_EVERY_MS);

    return () => {
      left.abort();
      clearInterval(timer);
      onStop();
      if (started)
        reportQuality(currentCdn(), { watchMs: watched.read(), stalledMs: stalled.read() });
    };
  }, [ref, videoId, active]);
}
