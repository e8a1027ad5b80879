import { useRef, useState } from 'react';
import type { Media } from './use-playback';
import { reportQuality } from './use-watch-reports';

/** A URL that fails this soon after it was signed has not expired, so its host is at fault. */
export const RENEW_EVERY_MS = 60_000;

/**
 * Returns the URL to play. After a failure that is a newly signed one, then the backup CDN's, and
 * then none. `renew` asks the server again, which also tells of a refund or a takedown.
 */
export function useCdnFailover(media: Media, renew: () => Promise<Media | undefined>) {
  const [failedUrls, setFailedUrls] = useState<string[]>([]);
  const renewedAt = useRef(-Infinity);
  const hosts = [
    { url: media.url, cdn: media.cdn },
    { url: media.backupUrl, cdn: media.backupCdn },
  ];
  const { url, cdn } = hosts.find((host) => host.url && !failedUrls.includes(host.url)) ?? {};

  async function onFailure() {
    if (!url) return;
    let isHostAtFault = true;
    if (performance.now() - renewedAt.current > RENEW_EVERY_MS) {
      renewedAt.current = performance.now();
      isHostAtFault = (await renew())?.url === url;
    }
    if (isHostAtFault) reportQuality(cdn, { failed: true });
    setFailedUrls((earlier) => [...earlier, url]);
  }

  async function retry() {
    await renew();
    setFailedUrls([]);
  }

  return { url, cdn, onFailure: () => void onFailure(), retry: () => void retry() };
}
