import { create } from 'zustand';
import { stored } from '../shared/storage';

interface Session {
  token: string;
  /**
   * Whether the server has refused the token. The page stays open, so that nothing typed is lost.
   */
  hasLapsed?: boolean;
}

const storage = stored<Session>('staffSession');

export const useSession = create(() => storage.get());

// Signing in or out in one tab holds for the others.
addEventListener('storage', () => useSession.setState(storage.get(), true));

export const session = {
  get: () => useSession.getState(),
  set(next: Session | undefined) {
    storage.set(next);
    useSession.setState(next, true);
  },
};
