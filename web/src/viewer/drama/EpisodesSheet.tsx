import type { Schemas } from '../../shared/api';
import { closeSheet, go } from '../shell/history';
import { Sheet, type Openable } from '../shell/Sheet';
import { EpisodeGrid } from './EpisodeGrid';

interface EpisodesSheetProps extends Openable {
  drama: Schemas['DramaBrief'];
  currentId: string;
}

/** The episode takes the place of the one that was playing, so that Back leaves the player. */
async function switchTo(videoId: string) {
  await closeSheet('episodes');
  go(`/videos/${videoId}`, { replace: true });
}

export function EpisodesSheet({ drama, currentId, ...sheet }: EpisodesSheetProps) {
  return (
    <Sheet title={drama.title} {...sheet}>
      <EpisodeGrid dramaId={drama.id} currentId={currentId} onSwitch={(id) => void switchTo(id)} />
    </Sheet>
  );
}
