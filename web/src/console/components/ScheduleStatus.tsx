import { Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { useFormat } from '../../shared/format';
import { useT } from '../translations';
import { EnumBadge } from './EnumBadge';

interface Props {
  enabled?: boolean;
  startAt?: string | null;
  endAt?: string | null;
}

/** Shows whether a scheduled item is active now, and when that will change. */
export function ScheduleStatus({ enabled = true, startAt, endAt }: Props) {
  const t = useT();
  const format = useFormat();
  const [now] = useState(Date.now);
  if (!enabled) return <EnumBadge of="Showing" value="OFF" />;
  if (endAt && Date.parse(endAt) <= now) return <EnumBadge of="Showing" value="ENDED" />;
  const isEarly = startAt && Date.parse(startAt) > now;
  const next = isEarly ? startAt : endAt;
  return (
    <Stack gap={2} align="flex-start">
      <EnumBadge of="Showing" value={isEarly ? 'SCHEDULED' : 'ON'} />
      {next && (
        <Text size="xs" c="dimmed">
          {t(isEarly ? 'from' : 'until', { time: format.dateTime(next) })}
        </Text>
      )}
    </Stack>
  );
}
