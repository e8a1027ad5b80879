// Filters and tabs are kept in the URL, so that a page can be shared, reloaded and gone back to.

import { useParams, useSearchParams } from 'wouter';

export const useRouteId = () => useParams<{ id: string }>().id;

export function useParam(name: string) {
  const [params, setParams] = useSearchParams();
  const set = (value: string | null) => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? undefined, set] as const;
}

/** Returns the option that a query parameter names, or else the first, and a setter. */
export function useParamOption<Option extends { value: string }>(name: string, options: Option[]) {
  const [asked, set] = useParam(name);
  const chosen = options.find(({ value }) => value === asked) ?? options[0];
  return [chosen?.value as Option['value'], set] as const;
}
