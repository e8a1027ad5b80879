// The API counts money in minor units, and its table of currencies says how many make a whole one.
// `Intl` only chooses the symbol and the separators: its digits differ from ISO 4217's, and
// between browsers.

import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { createApi, dataOf } from './api';
import { useLanguage } from './i18n';

/** The number of decimals that each currency has, by its code. */
export type MinorDigits = ReadonlyMap<string, number>;

const RETRY_MS = 5000;

const { client } = createApi();

async function readMinorDigits(): Promise<MinorDigits> {
  const { items } = await dataOf(client.GET('/v1/currencies'));
  return new Map(items.map(({ code, minorDigits }) => [code, minorDigits]));
}

export function useCurrencies() {
  return useQuery({
    queryKey: ['currencies'],
    queryFn: readMinorDigits,
    staleTime: Infinity,
    gcTime: Infinity,
    refetchInterval: ({ state }) => state.status === 'error' && RETRY_MS,
  });
}

/** Returns a function that writes an amount in the current language. */
export function useMoney() {
  const { t } = useTranslation();
  const [language] = useLanguage();
  const currencies = useCurrencies().data;

  return (amountMinor: number, currency: string) => {
    if (!currencies) return '…';
    const digits = currencies.get(currency);
    if (digits === undefined) return t('minorUnits', { amount: amountMinor, currency });

    const amount = amountMinor / 10 ** digits;
    const options: Intl.NumberFormatOptions = { style: 'currency', currency };
    // A whole amount follows custom, which writes $5.00 and HUF 990. No other may be rounded.
    if (!Number.isInteger(amount)) {
      options.minimumFractionDigits = digits;
      options.maximumFractionDigits = digits;
    }
    return new Intl.NumberFormat(language, options).format(amount);
  };
}
