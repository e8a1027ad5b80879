/** A phrase holds English and Simplified Chinese side by side, so that neither can be forgotten. */
export type Phrase = [en: string, zh: string];

export interface Phrases {
  [key: string]: Phrase | Phrases;
}

export type InOneLanguage<T> = {
  [K in keyof T]: T[K] extends Phrase ? string : InOneLanguage<T[K]>;
};

export function pickLanguage<T extends Phrases>(phrases: T, index: 0 | 1): InOneLanguage<T> {
  const entries = Object.entries(phrases).map(([key, value]): [string, unknown] => [
    key,
    Array.isArray(value) ? value[index] : pickLanguage(value, index),
  ]);
  return Object.fromEntries(entries) as InOneLanguage<T>;
}
