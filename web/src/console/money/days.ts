// A day is a calendar day in the app's own time zone, wherever the browser is.

import { useState } from 'react';
import { useLanguage } from '../../shared/i18n';

const DAY_MS = 86_400_000;

export interface Days {
  from: string;
  to: string;
}

const dayAfter = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

export function eachDay({ from, to }: Days) {
  const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  return Array.from({ length }, (_, index) => dayAfter(from, index));
}

export function useLastDays(count: number, timeZone: string): Days {
  const [now] = useState(Date.now);
  // The Swedish locale formats a date as YYYY-MM-DD, which is the API's format.
  const to = new Intl.DateTimeFormat('sv', { timeZone }).format(now);
  return { from: dayAfter(to, 1 - count), to };
}

/** Returns a function that formats a day as `Mar 31` or `3月31日`. */
export function useDayName() {
  const [language] = useLanguage();
  const format = new Intl.DateTimeFormat(language, {
    month: 'short',
    day: 'numeric',
    timeZone: 'UTC',
  });
  return (day: string) => format.format(new Date(day));
}
