import { usePrefetchQuery, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Schemas } from '../../shared/api';
import css from './DanmakuLayer.module.css';
import { segmentQuery } from './segments';

const LANES = 6;
const MAX_FLYING = 30;
/** A danmaku may set off this late, which lets in the one that the viewer has just sent. */
const GRACE_MS = 2500;
const LOOK_AHEAD_MS = 5000;

interface DanmakuLayerProps {
  videoId: string;
  positionMs: number;
  paused: boolean;
}

/** Launches each danmaku at its moment. CSS flies it, and it is dropped when it has landed. */
export function DanmakuLayer({ videoId, positionMs, paused }: DanmakuLayerProps) {
  const items = useQuery(segmentQuery(videoId, positionMs)).data?.items ?? [];
  usePrefetchQuery(segmentQuery(videoId, positionMs + LOOK_AHEAD_MS));
  const [flying, setFlying] = useState<(Schemas['Danmaku'] & { lane: number })[]>([]);

  const due = items.find(
    (item) =>
      item.positionMs <= positionMs &&
      item.positionMs > positionMs - GRACE_MS &&
      !flying.some(({ id }) => id === item.id),
  );
  if (due && flying.length < MAX_FLYING) {
    setFlying([...flying, { ...due, lane: ((flying.at(-1)?.lane ?? -1) + 1) % LANES }]);
  }

  return (
    <div className={css.layer} data-paused={paused} aria-hidden>
      {flying.map(({ id, text, color, position, size, speed, lane }) => (
        <span
          key={id}
          data-position={position}
          data-size={size}
          data-speed={speed}
          style={{ color, [position === 'BOTTOM' ? 'bottom' : 'top']: lane * 30 }}
          onAnimationEnd={() => setFlying((all) => all.filter((one) => one.id !== id))}
        >
          <bdi>{text}</bdi>
        </span>
      ))}
    </div>
  );
}
