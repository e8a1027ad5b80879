import { Box, Tabs as MantineTabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParamOption } from './url-state';

interface Tab {
  value: string;
  label: string;
  content: ReactNode;
}

export function Tabs({ tabs }: { tabs: (Tab | false)[] }) {
  const shown = tabs.filter((tab) => tab !== false);
  const [current, setCurrent] = useParamOption('tab', shown);
  return (
    <MantineTabs value={current} onChange={setCurrent} keepMounted={false}>
      <MantineTabs.List>
        {shown.map(({ value, label }) => (
          <MantineTabs.Tab key={value} value={value}>
            {label}
          </MantineTabs.Tab>
        ))}
      </MantineTabs.List>
      {shown.map(({ value, content }) => (
        <MantineTabs.Panel key={value} value={value}>
          <Box pt="md">{content}</Box>
        </MantineTabs.Panel>
      ))}
    </MantineTabs>
  );
}
