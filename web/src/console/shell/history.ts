// Every move within the console asks before it loses unsaved work. A browser does not let a page
// refuse Back or Forward, so each entry is numbered, and a refused move is undone.

import { navigate, useHistoryState } from 'wouter/use-browser-location';
import { confirmLeave, hasUnsaved } from '../form/unsaved';

const depthOf = (state: unknown) => (state as { depth: number } | null)?.depth ?? 0;

let shownDepth = depthOf(history.state);
let isConfirmed = false;

export function go(to: string, { replace = false } = {}) {
  confirmLeave(() => {
    if (!replace) shownDepth++;
    navigate(to, { replace, state: { depth: shownDepth } });
  });
}

// This listener is added before the router's, so it can keep a move from the router.
addEventListener('popstate', (event) => {
  const steps = depthOf(event.state) - shownDepth;
  if (steps === 0) return;
  if (isConfirmed || !hasUnsaved()) {
    isConfirmed = false;
    shownDepth += steps;
    return;
  }
  event.stopImmediatePropagation();
  const repeatMove = () => {
    isConfirmed = true;
    history.go(steps);
  };
  addEventListener('popstate', () => confirmLeave(repeatMove), { once: true });
  history.go(-steps);
});

/** Returns a number that changes with each link followed, and stays while only filters change. */
export const useHistoryDepth = () => depthOf(useHistoryState());
