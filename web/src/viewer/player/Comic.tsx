import { useEffect } from 'react';
import { report } from '../backend/interactions';
import { useT } from '../translations';
import css from './Player.module.css';

export function Comic({
  videoId,
  pages,
  active,
}: {
  videoId: string;
  pages: string[];
  active: boolean;
}) {
  const t = useT();
  useEffect(() => {
    if (active) report({ type: 'VIEW', videoId });
  }, [active, videoId]);

  return (
    <div className={css.comic} tabIndex={0} data-own-keys>
      {pages.map((url, index) => (
        <img key={index} src={url} alt={t('player.page', { number: index + 1 })} loading="lazy" />
      ))}
    </div>
  );
}
