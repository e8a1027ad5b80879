import { ActionIcon, Group, Menu, Text } from '@mantine/core';
import { IconLanguage } from '@tabler/icons-react';
import { useTranslation } from 'react-i18next';
import { LANGUAGES, useLanguage, type Language } from '../../shared/i18n';
import { useT } from '../translations';

export function Brand() {
  const t = useT();
  return (
    <Group gap="xs" wrap="nowrap">
      <img src="/icon.svg" alt="" width={28} height={28} />
      <Text fw={700} size="lg">
        Matinee
      </Text>
      <Text c="dimmed" size="lg" visibleFrom="xs">
        {t('console')}
      </Text>
    </Group>
  );
}

export function LanguageMenu() {
  const { t } = useTranslation();
  const [current, setLanguage] = useLanguage();
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label={t('language')}>
          <IconLanguage size={20} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(LANGUAGES).map(([language, name]) => (
          <Menu.Item
            key={language}
            lang={language}
            fw={language === current ? 650 : undefined}
            onClick={() => setLanguage(language as Language)}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
