import { IconLockFilled } from '@tabler/icons-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { Empty, Loaded } from '../../shared/states';
import { SegmentedButtons } from '../shell/SegmentedButtons';
import { useT } from '../translations';
import css from './Drama.module.css';
import { useEpisodeName, useEpisodes } from './use-episodes';

const RANGE = 30;

interface EpisodeGridProps {
  dramaId: string;
  currentId: string | undefined;
  /** Called instead of following an episode's link. */
  onSwitch?: (videoId: string) => void;
}

export function EpisodeGrid({ dramaId, currentId, onSwitch }: EpisodeGridProps) {
  const t = useT();
  const episodeName = useEpisodeName();
  const episodes = useEpisodes(dramaId);
  const [chosenRange, setRange] = useState<string>();

  return (
    <Loaded query={episodes}>
      {(all) => {
        if (all.length === 0) return <Empty title={t('drama.noEpisodes')} />;
        const ranges = [...new Set(all.map(({ episodeNumber }) => rangeOf(episodeNumber)))];
        const range =
          chosenRange ?? rangeOf((all.find(({ id }) => id === currentId) ?? all[0])?.episodeNumber);
        const shown = all.filter(({ episodeNumber }) => rangeOf(episodeNumber) === range);
        return (
          <>
            {ranges.length > 1 && (
              <SegmentedButtons
                options={ranges.map((value) => ({ value, label: value }))}
                value={range}
                onChange={setRange}
              />
            )}
            <div className={css.episodes}>
              {shown.map((episode) => (
                <Link
                  key={episode.id}
                  href={`/videos/${episode.id}`}
                  onClick={(event) => {
                    if (!onSwitch) return;
                    event.preventDefault();
                    onSwitch(episode.id);
                  }}
                  aria-label={
                    episode.locked
                      ? t('drama.locked', { name: episodeName(episode) })
                      : episodeName(episode)
                  }
                  aria-current={episode.id === currentId}
                >
                  {episode.episodeNumber || <small>{t('drama.trailer')}</small>}
                  {episode.locked && <IconLockFilled size={12} />}
                </Link>
              ))}
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

/** Returns an episode's range, such as `1–30` or `31–60`. The trailer is in the first. */
function rangeOf(episodeNumber: number | null | undefined) {
  const end = Math.ceil((episodeNumber || 1) / RANGE) * RANGE;
  return `${end - RANGE + 1}–${end}`;
}
