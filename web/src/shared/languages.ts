/** The language tag of a subtitle track that names no language. */
export const NO_LANGUAGE = 'und';

function languageName(tag: string, readerLanguage: string) {
  if (tag === NO_LANGUAGE) return '';
  try {
    return new Intl.DisplayNames(readerLanguage, { type: 'language' }).of(tag) ?? tag;
  } catch {
    // The server accepts some tags that the browser finds malformed.
    return tag;
  }
}

/** Names a subtitle track in the reader's language. It is empty without a language or a label. */
export function trackName(
  { language = NO_LANGUAGE, label }: { language?: string; label?: string | null },
  readerLanguage: string,
) {
  const name = languageName(language, readerLanguage);
  if (!label) return name;
  return label.includes(name) ? label : `${name} · ${label}`;
}
