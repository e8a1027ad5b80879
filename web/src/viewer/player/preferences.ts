import { useLocalStorage } from '@mantine/hooks';
import { create } from 'zustand';

export const useIsMuted = create(() => false);

const allowsMotion = matchMedia('(prefers-reduced-motion: no-preference)').matches;

/** Returns whether danmaku are shown, and a setter. Until it is set, it follows the system's motion setting. */
export function useDanmakuShown() {
  const [isShown = allowsMotion, setIsShown] = useLocalStorage<boolean>({
    key: 'matinee.viewer.danmakuShown',
    getInitialValueInEffect: false,
  });
  return [isShown, setIsShown] as const;
}
