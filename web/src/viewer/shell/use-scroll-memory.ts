import { useLayoutEffect, useRef } from 'react';
import { useEntry } from './history';

const offsets = new Map<string, number>();

/** Scrolls to `top` now, or as soon as the content is long enough. Returns a way to give up. */
function scrollWhenDrawn(box: HTMLElement, top: number) {
  const observer = new MutationObserver(scroll);
  const stop = () => {
    observer.disconnect();
  };
  function scroll() {
    box.scrollTo({ top });
    if (box.scrollTop >= top - 1) stop();
  }
  observer.observe(box, { childList: true, subtree: true });
  // The viewer's own scrolling comes first.
  box.addEventListener('wheel', stop, { once: true, passive: true });
  box.addEventListener('pointerdown', stop, { once: true });
  scroll();
  return stop;
}

/** Returns the props of a page's scrolling box, so that Back finds the box where it was left. */
export function useScrollMemory() {
  const ref = useRef<HTMLDivElement>(null);
  const { visitId } = useEntry();
  useLayoutEffect(() => {
    if (!ref.current) return;
    return scrollWhenDrawn(ref.current, offsets.get(visitId) ?? 0);
  }, [visitId]);
  const remember = (event: { currentTarget: HTMLElement }) => {
    offsets.set(visitId, event.currentTarget.scrollTop);
  };
  // A scroll event comes with the next frame, by which time a click may have left the page.
  return { ref, onScroll: remember, onClickCapture: remember };
}
