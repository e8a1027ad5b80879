import { usePrefetchQuery, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Schemas } from '../../shared/api';
import css from './DanmakuLayer.module.css';
import { segmentQuery } from './segments';

const LANES = 6;
const MAX_VISIBLE = 30;
/** A danmaku may start up to this late, so that the one that the viewer has just sent is shown. */
const GRACE_MS = 2500;
const LOOK_AHEAD_MS = 5000;

interface DanmakuLayerProps {
  videoId: string;
  positionMs: number;
  paused: boolean;
}

/**
 * Shows each danmaku at its position in the video. CSS animates it, and it is removed when that
 * ends.
 */
export function DanmakuLayer({ videoId, positionMs, paused }: DanmakuLayerProps) {
  const items = useQuery(segmentQuery(videoId, positionMs)).data?.items ?? [];
  usePrefetchQuery(segmentQuery(videoId, positionMs + LOOK_AHEAD_MS));
  const [visible, setVisible] = useState<(Schemas['Danmaku'] & { lane: number })[]>([]);

  const due = items.find(
    (item) =>
      item.positionMs <= positionMs &&
      item.positionMs > positionMs - GRACE_MS &&
      !visible.some(({ id }) => id === item.id),
  );
  if (due && visible.length < MAX_VISIBLE) {
    setVisible([...visible, { ...due, lane: ((visible.at(-1)?.lane ?? -1) + 1) % LANES }]);
  }

  return (
    <div className={css.layer} data-paused={paused} aria-hidden>
      {visible.map(({ id, text, color, position, size, speed, lane }) => (
        <span
          key={id}
          data-position={position}
          data-size={size}
          data-speed={speed}
          style={{ color, [position === 'BOTTOM' ? 'bottom' : 'top']: lane * 30 }}
          onAnimationEnd={() => setVisible((all) => all.filter((one) => one.id !== id))}
        >
          <bdi>{text}</bdi>
        </span>
      ))}
    </div>
  );
}
