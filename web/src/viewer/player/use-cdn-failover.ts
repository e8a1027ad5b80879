import { useState } from 'react';
import type { Schemas } from '../../shared/api';
import { reportQuality } from './use-watch-reports';

/** Returns the URL to play: the first CDN's, the backup's after one failure, and none after two. */
export function useCdnFailover(
  playback: Schemas['Playback'],
  preferFeedCut: boolean,
  onExpired: () => void,
) {
  const [failures, setFailures] = useState(0);
  const [receivedAt] = useState(Date.now);
  const hosts = [
    { url: (preferFeedCut ? playback.feedUrl : null) ?? playback.url, cdn: playback.cdn },
    { url: playback.backupUrl, cdn: playback.backupCdn },
  ];
  const { url, cdn } = hosts[failures] ?? {};

  function onFailure() {
    // A URL that expired during a long pause is renewed, and is not reported against the CDN. One
    // that seemed expired on arrival only shows that this device's clock is wrong.
    const expiresAt = playback.expiresAt ? Date.parse(playback.expiresAt) : Infinity;
    if (receivedAt < expiresAt && expiresAt < Date.now()) {
      onExpired();
      return;
    }
    reportQuality(cdn, { failed: true });
    setFailures(failures + 1);
  }

  return { url, cdn, onFailure };
}
