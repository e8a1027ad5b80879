import { useLayoutEffect, useRef } from 'react';
import { useEntry } from './history';

const offsets = new Map<string, number>();

/**
 * Returns the props of a page's scrolling box. Back finds the box where it was left, because the
 * cached lists are drawn before this restores it.
 */
export function useScrollMemory() {
  const ref = useRef<HTMLDivElement>(null);
  const { visitId } = useEntry();
  useLayoutEffect(() => {
    ref.current?.scrollTo({ top: offsets.get(visitId) ?? 0 });
  }, [visitId]);
  const onScroll = (event: { currentTarget: HTMLElement }) => {
    offsets.set(visitId, event.currentTarget.scrollTop);
  };
  return { ref, onScroll };
}
