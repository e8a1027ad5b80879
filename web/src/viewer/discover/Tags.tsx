import { Button, Group } from '@mantine/core';
import { Link } from 'wouter';
import { searchPath } from './search-link';

export function Tags({ names }: { names: string[] }) {
  return (
    <Group gap={6}>
      {names.map((name) => (
        <Button key={name} component={Link} href={searchPath(name)} size="xs" color="dark.5">
          #{name}
        </Button>
      ))}
    </Group>
  );
}
