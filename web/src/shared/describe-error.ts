import { t } from 'i18next';
import { ApiError } from './api';
import { en } from './translations';

const isTranslated = (code: string): code is keyof typeof en.problems => code in en.problems;

/** Returns a message for the user. It is translated if the problem's `code` is a known one. */
export function describeError(error: unknown): string {
  if (!(error instanceof ApiError)) return t('problems.UNKNOWN');
  return isTranslated(error.code) ? t(`problems.${error.code}`) : error.detail;
}
