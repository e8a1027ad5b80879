/** One JSON value in the browser's storage, or in memory where the browser refuses storage. */
export interface Stored<T> {
  get(): T | undefined;
  set(value: T | undefined): void;
}

export function stored<T>(name: string, scope: 'device' | 'tab' = 'device'): Stored<T> {
  const storage = () => (scope === 'tab' ? sessionStorage : localStorage);
  const key = `matinee.${name}`;
  let unsaved: T | undefined;
  return {
    get() {
      try {
        const text = storage().getItem(key);
        return unsaved ?? (text === null ? undefined : (JSON.parse(text) as T));
      } catch {
        return unsaved;
      }
    },
    set(value) {
      unsaved = undefined;
      try {
        if (value === undefined) storage().removeItem(key);
        else storage().setItem(key, JSON.stringify(value));
      } catch {
        unsaved = value;
      }
    },
  };
}
