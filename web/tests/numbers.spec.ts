// These rules are pure, so they need neither a browser nor a stack.

import { expect, test } from '@playwright/test';
import {
  readMinorUnits,
  readNumber,
  readNumberList,
  type NumberFault,
} from '../src/console/form/numbers.ts';

test('a whole number is read as meant, or refused with the cause', () => {
  const readable = { '50': 50, '50.00': 50, ' +50 ': 50, '1,299': 1299, '１，２９９': 1299 };
  for (const [text, meant] of Object.entries(readable)) expect(readNumber(text), text).toBe(meant);
  expect(readNumber('−50', { signed: true })).toBe(-50);
  expect(readNumber(' ')).toBeUndefined();

  const refused: Record<string, NumberFault> = {
    '-50': 'negative',
    '50.5': 'notWhole',
    '1.000': 'unclearSeparator',
    '50,00': 'misplacedComma',
    '1e3': 'notANumber',
    '5²': 'notANumber',
    '5 0': 'notANumber',
    '.': 'notANumber',
    '9007199254740993': 'tooLarge',
  };
  for (const [text, fault] of Object.entries(refused)) {
    expect(() => readNumber(text), text).toThrow(fault);
  }
});

test('a price is read in its currency’s minor units, and never rounded', () => {
  expect(readMinorUnits('1,299.00', 2)).toBe(129_900);
  expect(readMinorUnits('15000', 2)).toBe(1_500_000);
  expect(readMinorUnits('1.005', 3)).toBe(1005);
  for (let cents = 0; cents < 300; cents++) {
    expect(readMinorUnits((cents / 100).toFixed(2), 2)).toBe(cents);
  }
  expect(() => readMinorUnits('4.99', 0)).toThrow('notWhole');
  expect(() => readMinorUnits('0.295', 2)).toThrow('tooManyDecimals');
  expect(() => readMinorUnits('15.000', 2)).toThrow('unclearSeparator');
  expect(() => readMinorUnits('1,500', 3)).toThrow('unclearSeparator');
  expect(() => readMinorUnits('1.299,00', 2)).toThrow('misplacedComma');
});

test('a list tells its commas from those between thousands', () => {
  expect(readNumberList('100, 500, 1,000')).toEqual([100, 500, 1000]);
  expect(readNumberList('10,20,30,')).toEqual([10, 20, 30]);
  expect(readNumberList('100，200、300')).toEqual([100, 200, 300]);
  expect(readNumberList('')).toEqual([]);
  for (const text of ['100,500,1,000', '1,500', '500, 1 000']) {
    expect(() => readNumberList(text), text).toThrow('unclearList');
  }
  expect(() => readNumberList('10, -20')).toThrow('negative');
});
