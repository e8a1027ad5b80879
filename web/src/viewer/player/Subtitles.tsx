import { Button } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { IconCheck } from '@tabler/icons-react';
import { useEffect, useRef } from 'react';
import type { Schemas } from '../../shared/api';
import { useLanguage } from '../../shared/i18n';
import { NO_LANGUAGE, trackName } from '../../shared/languages';
import { Sheet, type Openable } from '../shell/Sheet';
import { useT } from '../translations';

type Track = Schemas['Subtitle'];

const OFF = 'off';

const keyOf = ({ language, label }: Track) => `${language} ${label ?? ''}`;
const baseOf = (language: string) => language.split(/[- ]/)[0];

/**
 * Returns the track to show, and a setter. The viewer's choice holds for other videos too. Without
 * one, a track in the page's language is shown, or else one that names no language.
 */
export function useSubtitleChoice(tracks: Track[]) {
  const [language] = useLanguage();
  const [choice = language, setChoice] = useLocalStorage({
    key: 'matinee.viewer.subtitles',
    getInitialValueInEffect: false,
  });
  const choose = (track: Track | undefined) => setChoice(track ? keyOf(track) : OFF);
  if (choice === OFF) return [undefined, choose] as const;

  const inLanguage = (wanted: string) =>
    tracks.find((track) => baseOf(track.language) === baseOf(wanted));
  const exact = tracks.find((track) => keyOf(track) === choice);
  const chosen = exact ?? inLanguage(choice) ?? inLanguage(language) ?? inLanguage(NO_LANGUAGE);
  return [chosen, choose] as const;
}

/**
 * Loads a track, and reports the text that is due. The page draws it, because the browser would
 * put it beneath the caption and the seek bar.
 */
export function HiddenTrack({ track, onText }: { track: Track; onText: (text: string) => void }) {
  const ref = useRef<HTMLTrackElement>(null);
  useEffect(() => {
    const textTrack = ref.current?.track;
    if (!textTrack) return;
    const read = () => {
      const cues = Array.from(textTrack.activeCues ?? []) as VTTCue[];
      onText(cues.map((cue) => cue.getCueAsHTML().textContent).join('\n'));
    };
    textTrack.mode = 'hidden';
    textTrack.addEventListener('cuechange', read);
    return () => {
      textTrack.removeEventListener('cuechange', read);
      onText('');
    };
  }, [onText]);
  return <track ref={ref} kind="metadata" src={track.url} srcLang={track.language} />;
}

export function SubtitlesSheet({ tracks, ...sheet }: Openable & { tracks: Track[] }) {
  const t = useT();
  const [language] = useLanguage();
  const [chosen, choose] = useSubtitleChoice(tracks);
  const nameOf = (track: Track | undefined) => {
    if (!track) return t('player.subtitlesOff');
    return trackName(track, language) || t('player.subtitles');
  };
  return (
    <Sheet title={t('player.subtitles')} {...sheet}>
      {[undefined, ...tracks].map((track, index) => (
        <Button
          key={index}
          size="md"
          flex="none"
          justify="space-between"
          variant={track === chosen ? 'light' : 'default'}
          aria-pressed={track === chosen}
          rightSection={track === chosen && <IconCheck size={18} />}
          onClick={() => {
            choose(track);
            sheet.onClose();
          }}
        >
          {nameOf(track)}
        </Button>
      ))}
    </Sheet>
  );
}
