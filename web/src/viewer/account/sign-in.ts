import type { Schemas } from '../../shared/api';
import { queryClient, refreshViewer } from '../backend/api';
import { flush } from '../backend/interactions';
import { beginSession, endSession } from '../backend/session';
import { positions } from '../player/positions';
import { feedPlace } from '../reel/use-feed';
import { createStore } from '../store';

/** About how long a guest's coins and history take to reach an account that existed before. */
const MERGE_MS = 3000;

export const signInOpened = createStore(false);

export function finishSignIn(tokens: Schemas['SessionTokens']) {
  beginSession(tokens);
  signInOpened.set(false);
  void refreshViewer();
  if (!tokens.isNew) setTimeout(() => void refreshViewer(), MERGE_MS);
}

export async function signOut() {
  await flush();
  await endSession();
  await forgetViewer();
}

/** The next request makes a new guest, who is shown nothing of the account's. */
export async function forgetViewer() {
  positions.clear();
  feedPlace.set(0);
  await queryClient.resetQueries();
}
