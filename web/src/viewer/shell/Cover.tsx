import { useState } from 'react';
import css from './Cover.module.css';

interface CoverProps {
  /** The id chooses the background colours that show while the picture is loading or missing. */
  id: string;
  url: string | null | undefined;
  /** The text for those who cannot see the picture. */
  alt?: string;
  blurred?: boolean;
}

/** Shows a picture that fills its positioned parent. */
export function Cover({ id, url, alt = '', blurred }: CoverProps) {
  const [brokenUrl, setBrokenUrl] = useState<string>();
  const hue = Array.from(id).reduce((sum, letter) => (sum * 47 + letter.charCodeAt(0)) % 360, 0);
  const background = `linear-gradient(160deg, hsl(${hue} 50% 38%), hsl(${hue + 50} 55% 12%))`;
  return (
    <div className={css.cover} style={{ background }} data-blurred={blurred}>
      {url && url !== brokenUrl && (
        <img src={url} alt={alt} loading="lazy" onError={() => setBrokenUrl(url)} />
      )}
    </div>
  );
}
