import { Button, Group, Stack, Text } from '@mantine/core';
import { IconPlayerPlayFilled, IconStack2 } from '@tabler/icons-react';
import { Link } from 'wouter';
import type { Card } from '../backend/api';
import { titleOf } from '../backend/cards';
import { searchPath } from '../discover/search-link';
import { useEpisodeName } from '../drama/use-episodes';
import { useT } from '../translations';
import type { Mode, SheetName } from './Slide';

interface CaptionProps {
  mode: Mode;
  card: Card;
  onOpen: (sheet: SheetName) => void;
}

export function Caption({ mode, card, onOpen }: CaptionProps) {
  const t = useT();
  const episodeName = useEpisodeName();
  const { drama } = card;

  return (
    <Stack flex={1} miw={0} gap={4} align="start">
      <Text component="h2" fz={18} fw={700} lh={1.3} lineClamp={2}>
        {drama ? <Link href={`/dramas/${drama.id}`}>{drama.title}</Link> : titleOf(card)}
      </Text>
      <Text size="sm" lineClamp={2}>
        {[drama && episodeName(card), card.description].filter(Boolean).join(' · ')}
      </Text>
      <Group gap="0 8px" fz="sm" fw={600}>
        {card.tags?.slice(0, 4).map((tag) => (
          <Link key={tag} href={searchPath(tag)}>
            #{tag}
          </Link>
        ))}
      </Group>
      {drama && mode === 'feed' && (
        <Button
          component={Link}
          href={`/videos/${card.id}`}
          mt={4}
          leftSection={<IconPlayerPlayFilled size={16} />}
        >
          {t('reel.watchSeries', { count: drama.episodeCount })}
        </Button>
      )}
      {drama && mode === 'watch' && (
        <Button
          color="rgba(255, 255, 255, 0.18)"
          c="white"
          mt={4}
          leftSection={<IconStack2 size={18} />}
          onClick={() => onOpen('episodes')}
        >
          {t('drama.episodes')}
        </Button>
      )}
    </Stack>
  );
}
