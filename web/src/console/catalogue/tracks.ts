import { useLanguage } from '../../shared/i18n';
import { trackName } from '../../shared/languages';
import { useT } from '../translations';

/** Returns a function that names a subtitle track in the current language. */
export function useTrackName() {
  const t = useT();
  const [language] = useLanguage();
  return (track: Parameters<typeof trackName>[0]) =>
    trackName(track, language) || t('videos.noLanguage');
}
