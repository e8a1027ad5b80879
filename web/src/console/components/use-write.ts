import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { ApiError } from '../../shared/api';
import { queryClient } from '../api';

/**
 * Runs a write, and then refetches every query on screen before it reports success. Few queries are
 * on screen at once, so this is cheap, and no page has to know what a write makes stale.
 */
export function useWrite<Input, Reply>(
  write: (input: Input) => Promise<Reply>,
  { done, onError }: { done?: string; onError?: (error: unknown) => void } = {},
) {
  return useMutation({
    mutationFn: write,
    onError,
    async onSettled(_reply, error) {
      // A conflict shows that the document has changed, and a 403 that the member's roles have.
      const showsStalePage = error instanceof ApiError && [403, 409].includes(error.status);
      if (!error || showsStalePage) await queryClient.invalidateQueries();
      if (!error && done) notifications.show({ color: 'teal', message: done });
    },
  });
}
