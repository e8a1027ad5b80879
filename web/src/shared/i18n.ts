import i18next from 'i18next';
import { initReactI18next, useTranslation } from 'react-i18next';
import { stored } from './storage';
import * as sharedTranslations from './translations';

export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' };
export type Language = keyof typeof LANGUAGES;

/**
 * The English dictionaries, which type the keys of `useTranslation(name)`. Each app adds its own:
 *
 *     declare module '../shared/i18n' {
 *       interface Dictionaries { viewer: typeof en }
 *     }
 */
export interface Dictionaries {
  shared: typeof sharedTranslations.en;
}

declare module 'i18next' {
  interface CustomTypeOptions {
    defaultNS: 'shared';
    resources: Dictionaries;
  }
}

/** The keys of an English dictionary, less the singular forms, which Chinese does not have. */
export type Translation<English> = {
  [Key in keyof English as Key extends `${string}_one` ? never : Key]: English[Key] extends string
    ? string
    : Translation<English[Key]>;
};

const chosen = stored<Language>('language');

function browserLanguage(): Language {
  const first = navigator.languages.find((tag) => /^(en|zh)\b/.test(tag));
  return first?.startsWith('zh') ? 'zh-CN' : 'en';
}

/** Sets up translations. Call it once, before the first render. */
export function setUpI18n<Name extends keyof Dictionaries>(
  name: Name,
  translations: { en: Dictionaries[Name]; zh: Translation<Dictionaries[Name]> },
) {
  i18next.on('languageChanged', (language) => (document.documentElement.lang = language));
  void i18next.use(initReactI18next).init({
    lng: chosen.get() ?? browserLanguage(),
    fallbackLng: 'en',
    defaultNS: 'shared',
    resources: {
      en: { shared: sharedTranslations.en, [name]: translations.en },
      'zh-CN': { shared: sharedTranslations.zh, [name]: translations.zh },
    },
    // React already escapes the text that it renders.
    interpolation: { escapeValue: false },
  });
}

function setLanguage(language: Language) {
  chosen.set(language);
  void i18next.changeLanguage(language);
}

export function useLanguage() {
  const language: Language = useTranslation().i18n.language === 'zh-CN' ? 'zh-CN' : 'en';
  return [language, setLanguage] as const;
}
