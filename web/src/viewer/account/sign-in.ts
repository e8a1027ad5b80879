import type { Schemas } from '../../shared/api';
import { queryClient, refreshViewer } from '../backend/api';
import { dropUnsent, flush } from '../backend/interactions';
import { beginSession, endSession } from '../backend/session';
import { forgetPositions } from '../player/positions';
import { restartFeeds, restartFollowing } from '../reel/use-feed';
import { closeSheet, openSheet } from '../shell/history';

/** A guest's coins and history take about this long to reach an existing account. */
const MERGE_MS = 3000;

export const SIGN_IN_REASONS = ['keep', 'needed', 'again'] as const;

/** Opens the sign-in sheet, which says why the viewer is asked. */
export const openSignIn = (reason: (typeof SIGN_IN_REASONS)[number] = 'keep') =>
  openSheet('signIn', reason);

export function finishSignIn(tokens: Schemas['SessionTokens']) {
  beginSession(tokens);
  void closeSheet('signIn');
  void restartFollowing();
  void refreshViewer();
  if (!tokens.isNew) setTimeout(() => void refreshViewer(), MERGE_MS);
}

export async function signOut() {
  await flush();
  await endSession();
  await forgetViewer();
}

/** Clears what is kept for the account, so that the next user sees and continues none of it. */
export async function forgetViewer() {
  dropUnsent();
  forgetPositions();
  restartFeeds();
  for (const sheet of ['shop', 'profile', 'deletion'] as const) void closeSheet(sheet);
  // A card would be reset to the copy that it began as, which has the last user's likes.
  queryClient.removeQueries({ queryKey: ['card'] });
  await queryClient.resetQueries();
}
