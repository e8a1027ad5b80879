import { Loaded } from '../../shared/states';
import type { Card } from '../backend/api';
import { Paywall } from '../money/Paywall';
import type { Mode } from '../reel/Slide';
import { Cover } from '../shell/Cover';
import { Comic } from './Comic';
import { Player } from './Player';
import css from './Player.module.css';
import type { usePlayback } from './use-playback';

interface SlideContentProps {
  mode: Mode;
  card: Card;
  playResult: ReturnType<typeof usePlayback>;
  active: boolean;
  onEnded: (() => void) | undefined;
}

/** Shows a slide's video, its comic pages, or the paywall. */
export function SlideContent({ mode, card, playResult, active, onEnded }: SlideContentProps) {
  return (
    <>
      <Cover id={card.id} url={card.coverUrl} blurred />
      <div className={css.screen}>
        <Loaded query={playResult}>
          {(data) => {
            if ('unlock' in data) return active && <Paywall card={card} unlock={data.unlock} />;
            const { playback, startMs } = data;
            if (playback.pages?.length)
              return <Comic videoId={card.id} pages={playback.pages} active={active} />;
            return (
              <Player
                key={playResult.dataUpdatedAt}
                card={card}
                playback={playback}
                preferFeedCut={mode === 'feed'}
                startMs={startMs}
                active={active}
                onEnded={onEnded}
                onRefreshUrls={() => void playResult.refetch()}
              />
            );
          }}
        </Loaded>
      </div>
    </>
  );
}
