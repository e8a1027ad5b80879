import { useWindowEvent } from '@mantine/hooks';

/**
 * Binds shortcuts for the whole page, by `event.key`. A focused element that needs the key gets it
 * instead.
 */
export function useKeys(handlers: Partial<Record<string, () => void>>) {
  useWindowEvent('keydown', (event) => {
    const handler = handlers[event.key];
    if (!handler || event.altKey || event.ctrlKey || event.metaKey) return;
    const keyOwners = `[role="dialog"], [data-own-keys]${event.key === ' ' ? ', button' : ''}`;
    if (event.target instanceof Element && event.target.closest(keyOwners)) return;
    event.preventDefault();
    handler();
  });
}
