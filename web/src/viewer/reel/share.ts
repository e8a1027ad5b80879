import type { Card } from '../backend/api';
import { titleOf } from '../backend/cards';
import { report } from '../backend/interactions';

/**
 * Shares a video with the device's share menu, or else copies its link. A cancelled share is not
 * reported.
 */
export async function share(card: Card) {
  const url = `${location.origin}/videos/${card.id}`;
  const hasShareMenu = typeof navigator.share === 'function';
  try {
    if (hasShareMenu) await navigator.share({ title: titleOf(card), url });
    else await navigator.clipboard.writeText(url);
  } catch (error) {
    const cancelled = error instanceof DOMException && error.name === 'AbortError';
    return { url, outcome: cancelled ? 'cancelled' : 'unable' } as const;
  }
  report({ type: 'SHARE', videoId: card.id, platform: hasShareMenu ? 'OTHER' : 'LINK' });
  return { url, outcome: hasShareMenu ? 'shared' : 'copied' } as const;
}
