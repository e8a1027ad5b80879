import { useTranslation } from 'react-i18next';
import type { en } from './en';

declare module '../../shared/i18n' {
  interface Dictionaries {
    viewer: typeof en;
  }
}

export const useT = () => useTranslation('viewer').t;
