import { useState } from 'react';
import type { Card } from '../backend/api';
import { titleOf, useCard } from '../backend/cards';
import { CommentsSheet } from '../comments/CommentsSheet';
import { DanmakuSheet } from '../danmaku/DanmakuSheet';
import { EpisodesSheet } from '../drama/EpisodesSheet';
import { SlideContent } from '../player/SlideContent';
import { usePlayback } from '../player/use-playback';
import { Actions } from './Actions';
import { Caption } from './Caption';
import css from './Slide.module.css';

/** In `feed` mode each video starts from its beginning. In `watch` mode it resumes. */
export type Mode = 'feed' | 'watch';
export type SheetName = 'comments' | 'danmaku' | 'episodes';

interface SlideProps {
  mode: Mode;
  listed: Card;
  active: boolean;
  /** Called when the video ends. If it is absent, the video loops. */
  onEnded: (() => void) | undefined;
}

export function Slide({ mode, listed, active, onEnded }: SlideProps) {
  const card = useCard(listed);
  const playResult = usePlayback(card.id, { resume: mode === 'watch' });
  const plays = playResult.data && 'playback' in playResult.data && playResult.data.playback.url;
  const [sheet, setSheet] = useState<SheetName>();
  const openable = (name: SheetName) => ({
    opened: active && sheet === name,
    onClose: () => setSheet(undefined),
  });

  return (
    <article aria-label={titleOf(card)}>
      {active && <title>{`${titleOf(card)} · Matinee`}</title>}
      {/* The video loops while a sheet is open, because moving on would close the sheet. */}
      <SlideContent
        mode={mode}
        card={card}
        playResult={playResult}
        active={active}
        onEnded={sheet ? undefined : onEnded}
      />
      <div className={css.overlay}>
        <Caption mode={mode} card={card} onOpen={setSheet} />
        <Actions card={card} acceptsDanmaku={Boolean(plays)} onOpen={setSheet} />
      </div>
      <CommentsSheet videoId={card.id} {...openable('comments')} />
      <DanmakuSheet videoId={card.id} {...openable('danmaku')} />
      {card.drama && (
        <EpisodesSheet drama={card.drama} currentId={card.id} {...openable('episodes')} />
      )}
    </article>
  );
}
