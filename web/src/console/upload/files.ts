// This module classifies and orders files by the same rules as `matinee upload`.

export const VIDEO_TYPES =
  '.mp4 .m4v .mov .3gp .mkv .webm .avi .wmv .ts .mts .m2ts .mpg .mpeg'.split(' ');
export const SUBTITLE_TYPES = ['.srt', '.vtt'];

const DIGITS = '零一二三四五六七八九';
const UNITS: Partial<Record<string, number>> = { 十: 10, 百: 100 };

const baseName = (file: File) => file.name.replace(/\.[^.]*$/, '');

// Hidden files are skipped, such as the `._01.mp4` that macOS leaves beside `01.mp4`.
export const isOneOf = (types: string[]) => (file: File) =>
  !file.name.startsWith('.') && types.some((type) => file.name.toLowerCase().endsWith(type));

export const isTrailer = (file: File) => /^(trailer|预告片?)$/i.test(baseName(file));

function chineseNumber(text: string) {
  let sum = 0;
  let digits = 0;
  for (const letter of text) {
    const unit = UNITS[letter];
    if (unit) {
      sum += (digits || 1) * unit;
      digits = 0;
    } else {
      digits = digits * 10 + DIGITS.indexOf(letter);
    }
  }
  return String(sum + digits);
}

const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'base' });

const sortKey = (file: File) =>
  baseName(file)
    .normalize('NFKC')
    .replaceAll(/[零一二三四五六七八九十百]+/g, chineseNumber)
    // Punctuation is ignored, except where it separates two numbers.
    .replaceAll(/(?<=\D|^)[^\p{L}\d]+/gu, '');

/** Orders files by the numbers in their names: 2 before 10, and 第二集 before 第十集. */
export const naturalOrder = (a: File, b: File) => collator.compare(sortKey(a), sortKey(b));

/**
 * Finds a video's subtitles. `01.en.srt` belongs to `01.mp4`, and so does `01.srt`, with the
 * language `und`.
 */
export function subtitlesOf(video: File, subtitles: File[]) {
  return subtitles.flatMap((file) => {
    if (!baseName(file).startsWith(baseName(video))) return [];
    const rest = baseName(file).slice(baseName(video).length);
    const language = rest ? /^\.([a-z].*)/i.exec(rest)?.[1]?.replaceAll('_', '-') : 'und';
    return language ? [{ file, language }] : [];
  });
}
