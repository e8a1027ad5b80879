// The server works out where viewers see an item, and why not. These components only print that.

import { Group, Stack, Text } from '@mantine/core';
import { IconEye, IconEyeOff } from '@tabler/icons-react';
import type { Schemas } from '../../shared/api';
import { Panel } from '../components/Page';
import { useEnum, useT } from '../translations';

interface Props {
  placements: Schemas['Placement'][];
}

export function Placements({ placements }: Props) {
  const t = useT();
  const surfaces = useEnum('PlacementSurface');
  const reasons = useEnum('HiddenReason');
  return (
    <Panel title={t('content.whereShown')}>
      <Stack gap="xs">
        {placements.map(({ surface, shown, reason }) => (
          <Group
            key={surface}
            gap="xs"
            wrap="nowrap"
            align="flex-start"
            role="group"
            aria-label={surfaces.nameOf(surface)}
          >
            <Text component="span" c={shown ? 'teal' : 'dimmed'} lh={1} mt={1}>
              {shown ? <IconEye size={18} /> : <IconEyeOff size={18} />}
            </Text>
            <div>
              <Text size="sm">{surfaces.nameOf(surface)}</Text>
              <Text size="xs" c="dimmed">
                {reason ? reasons.nameOf(reason) : t('content.shown')}
              </Text>
            </div>
          </Group>
        ))}
      </Stack>
    </Panel>
  );
}

/** Says why viewers cannot open an item at all. It shows nothing if they can. */
export function WhyHidden({ placements }: Props) {
  const reasons = useEnum('HiddenReason');
  const reason = placements.find(({ surface }) => surface === 'BROWSE')?.reason;
  if (!reason) return null;
  return (
    <Text size="xs" c="dimmed" className="prose">
      {reasons.nameOf(reason)}
    </Text>
  );
}
