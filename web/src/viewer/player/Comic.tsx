import { useEffect, useRef } from 'react';
import { report } from '../backend/interactions';
import { useT } from '../translations';
import css from './Player.module.css';
import { RENEW_EVERY_MS } from './use-cdn-failover';

export function Comic({
  videoId,
  pages,
  active,
  renew,
}: {
  videoId: string;
  pages: string[];
  active: boolean;
  /** Asks the server for newly signed pages. */
  renew: () => Promise<unknown>;
}) {
  const t = useT();
  useEffect(() => {
    if (active) report({ type: 'VIEW', videoId });
  }, [active, videoId]);

  const renewedAt = useRef(-Infinity);
  function onError() {
    if (performance.now() - renewedAt.current < RENEW_EVERY_MS) return;
    renewedAt.current = performance.now();
    void renew();
  }

  return (
    <div className={css.comic} tabIndex={0} data-own-keys>
      {pages.map((url, index) => (
        <img
          key={index}
          src={url}
          alt={t('player.page', { number: index + 1 })}
          loading="lazy"
          onError={onError}
        />
      ))}
    </div>
  );
}
