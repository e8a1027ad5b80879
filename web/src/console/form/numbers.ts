// Reads the numbers that people type. English and Chinese both write 1,299.50, but staff also paste
// 1.299,50 and 15.000. Text that could mean two amounts is refused, and no character is dropped.

export type NumberFault =
  | 'notANumber'
  | 'negative'
  | 'notWhole'
  | 'tooManyDecimals'
  | 'misplacedComma'
  | 'unclearSeparator'
  | 'unclearList'
  | 'tooLarge';

export class NumberError extends Error {
  constructor(
    readonly fault: NumberFault,
    /** The part of the text that is at fault. */
    readonly text: string,
    readonly decimals = 0,
  ) {
    super(`${fault}: ${text}`);
  }
}

export interface NumberRules {
  decimals?: number;
  signed?: boolean;
}

const NUMBER = /^([+-]?)([\d, ]*)(?:\.(\d*))?$/;
const GROUPED_THOUSANDS = /^[1-9]\d{0,2}([, ])\d{3}(\1\d{3})*$/;
const POINT_OR_THOUSANDS = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const COMMA_OR_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** A double holds this many digits exactly. */
const MAX_DIGITS = 15;

/** Replaces the forms that Chinese keyboards and word processors produce. */
function toAscii(text: string) {
  // Only full-width characters and spaces are normalised, because NFKC would turn 5² into 52.
  const narrow = text.replaceAll(/[\uff01-\uff5e\s]/g, (character) => character.normalize('NFKC'));
  return narrow.replaceAll('。', '.').replaceAll('−', '-').trim();
}

/** Returns `undefined` for blank text, and throws a {@link NumberError} for what it cannot read. */
export function readNumber(typed: string, { decimals = 0, signed = false }: NumberRules = {}) {
  const text = toAscii(typed);
  if (text === '') return undefined;
  const refuse = (fault: NumberFault) => new NumberError(fault, typed.trim(), decimals);

  if (/^[+-]?[\d ]*\.[\d.]*,\d*$/.test(text)) throw refuse('misplacedComma');
  const parts = NUMBER.exec(text);
  if (!parts || !/\d/.test(text)) throw refuse('notANumber');
  const [, sign = '', grouped = '', decimalPart = ''] = parts;
  if (sign === '-' && !signed) throw refuse('negative');

  if (/[, ]/.test(grouped) && !GROUPED_THOUSANDS.test(grouped)) {
    throw refuse(grouped.includes(',') ? 'misplacedComma' : 'notANumber');
  }
  // Three digits after a mark could be thousands or decimals, unless the field settles it.
  const unclear = decimals >= 3 ? COMMA_OR_THOUSANDS : POINT_OR_THOUSANDS;
  if (unclear.test(text)) throw refuse('unclearSeparator');

  const whole = grouped.replaceAll(/[, ]/g, '');
  const fraction = decimalPart.replace(/0+$/, '');
  if (fraction.length > decimals) throw refuse(decimals === 0 ? 'notWhole' : 'tooManyDecimals');
  if (whole.length + decimals > MAX_DIGITS) throw refuse('tooLarge');
  return Number(`${sign}0${whole}.${fraction}`);
}

/** Reads an amount that is typed in whole units, such as dollars, as minor units. */
export function readMinorUnits(typed: string, digits: number) {
  const amount = readNumber(typed, { decimals: digits });
  return amount === undefined ? undefined : Math.round(amount * 10 ** digits);
}

/** Reads whole numbers. In `100, 500, 1,000` a comma ends a number only if a space follows it. */
export function readNumberList(typed: string) {
  const text = toAscii(typed.replaceAll(/[，、;；]/g, ', '));
  let entries = text.split(/\s*,?\s+|,$/).filter(Boolean);
  if (entries.length === 1) {
    // With no space to go by, 100,500 could be one number or two.
    if (/,\d{3}(,|$)/.test(text)) throw new NumberError('unclearList', text);
    entries = text.split(',').filter(Boolean);
  }
  return entries.flatMap((entry) => {
    // A leading zero marks the tail of a number that was split, such as 1 000.
    if (/^0\d/.test(entry)) throw new NumberError('unclearList', text);
    return readNumber(entry) ?? [];
  });
}
