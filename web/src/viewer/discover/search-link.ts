export const searchPath = (words: string) => `/search?q=${encodeURIComponent(words)}`;
