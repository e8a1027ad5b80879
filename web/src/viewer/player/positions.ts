/**
 * The playback position of each video in this visit. The server learns it only some seconds later.
 */
export const positions = new Map<string, { positionMs: number; finished: boolean }>();

export function savePosition(videoId: string, { currentTime, duration }: HTMLVideoElement) {
  const finished = currentTime >= duration * 0.95;
  positions.set(videoId, { positionMs: Math.round(currentTime * 1000), finished });
}

/**
 * Returns where to resume a video. This visit's position is newer than the server's, so it comes
 * first.
 */
export function resumePosition(videoId: string, serverMs: number | null | undefined) {
  const here = positions.get(videoId);
  if (!here) return serverMs ?? 0;
  return here.finished ? 0 : here.positionMs;
}
