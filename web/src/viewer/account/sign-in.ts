import { create } from 'zustand';
import type { Schemas } from '../../shared/api';
import { queryClient, refreshViewer } from '../backend/api';
import { flush } from '../backend/interactions';
import { beginSession, endSession } from '../backend/session';
import { positions } from '../player/positions';
import { useFeedIndex } from '../reel/use-feed';

/** A guest's coins and history take about this long to reach an existing account. */
const MERGE_MS = 3000;

export const useIsSignInOpen = create(() => false);

export const openSignIn = () => useIsSignInOpen.setState(true);
export const closeSignIn = () => useIsSignInOpen.setState(false);

export function finishSignIn(tokens: Schemas['SessionTokens']) {
  beginSession(tokens);
  closeSignIn();
  void refreshViewer();
  if (!tokens.isNew) setTimeout(() => void refreshViewer(), MERGE_MS);
}

export async function signOut() {
  await flush();
  await endSession();
  await forgetViewer();
}

/** Clears what is cached for the account, so that the next guest sees none of it. */
export async function forgetViewer() {
  positions.clear();
  useFeedIndex.setState(0);
  await queryClient.resetQueries();
}
