import { createContext, use } from 'react';
import { useLanguage, type Language } from './i18n';

/** Formats a duration as `1:05` or `1:01:05`. */
export function clockTime(ms: number) {
  const seconds = Math.floor(ms / 1000);
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  const pad = (part: number) => String(part).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

const UNIT_SECONDS = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

/** The zone in which times are shown. It is the browser's, unless the page provides another. */
export const TimeZone = createContext(new Intl.DateTimeFormat().resolvedOptions().timeZone);

function formatsOf(language: Language, timeZone: string) {
  const numbers = (options: Intl.NumberFormatOptions) => {
    const formatter = new Intl.NumberFormat(language, options);
    return (value: number) => formatter.format(value);
  };
  const times = (options: Intl.DateTimeFormatOptions) => {
    const formatter = new Intl.DateTimeFormat(language, { ...options, timeZone });
    return (time: string) => formatter.format(new Date(time));
  };
  const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
  return {
    number: numbers({}),
    /** Formats a count compactly, as `12K` or `1.2万`. */
    count: numbers({ notation: 'compact' }),
    percent: numbers({ style: 'percent', maximumFractionDigits: 1 }),
    date: times({ dateStyle: 'medium' }),
    dateTime: times({ dateStyle: 'medium', timeStyle: 'short' }),
    ago(time: string) {
      const seconds = (Date.parse(time) - Date.now()) / 1000;
      for (const [unit, size] of UNIT_SECONDS) {
        if (Math.abs(seconds) >= size) return relative.format(Math.trunc(seconds / size), unit);
      }
      return relative.format(0, 'second');
    },
  };
}

/** Making a formatter is slow, and every cell of a table asks for one. */
const formats = new Map<string, ReturnType<typeof formatsOf>>();

function cachedFormatsOf(language: Language, timeZone: string) {
  const key = `${language} ${timeZone}`;
  const found = formats.get(key) ?? formatsOf(language, timeZone);
  formats.set(key, found);
  return found;
}

/** Returns the formatters of numbers and times for the current language. */
export function useFormat() {
  const [language] = useLanguage();
  return cachedFormatsOf(language, use(TimeZone));
}
