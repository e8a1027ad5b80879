// The server learns a position only some seconds after the player does, so this tab remembers its
// own. Devices' clocks disagree, so a position is known to be another device's by its value alone.

interface Position {
  positionMs: number;
  finished: boolean;
}

const positions = new Map<string, Position>();
/** For each video, the positions that this tab has sent to the server or read from it. */
const knownPositions = new Map<string, Set<number>>();

export const positionOf = (videoId: string) => positions.get(videoId)?.positionMs;

export function savePosition(videoId: string, { currentTime, duration }: HTMLVideoElement) {
  const finished = currentTime >= duration * 0.95;
  positions.set(videoId, { positionMs: Math.round(currentTime * 1000), finished });
}

/** Notes a position that the server has or will have, and returns whether it is new to this tab. */
export function learnPosition(videoId: string, positionMs: number) {
  const known = knownPositions.get(videoId) ?? new Set();
  const isNew = !known.has(positionMs);
  knownPositions.set(videoId, known.add(positionMs));
  return isNew;
}

/** Returns where to resume a video: where this tab left it, unless another device has gone on. */
export function resumePosition(videoId: string, serverMs: number | null | undefined) {
  if (serverMs != null && learnPosition(videoId, serverMs)) {
    positions.set(videoId, { positionMs: serverMs, finished: false });
  }
  const here = positions.get(videoId);
  return here && !here.finished ? here.positionMs : 0;
}

export function forgetPositions() {
  positions.clear();
  knownPositions.clear();
}
