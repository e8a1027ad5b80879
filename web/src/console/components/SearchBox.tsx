import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { useParam } from './url-state';

/** Sets the query parameter `q` when the typing pauses. */
export function SearchBox({ label }: { label: string }) {
  const [q, setQ] = useParam('q');
  const search = useDebouncedCallback(setQ, 300);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={16} />}
      w={360}
      maw="100%"
      defaultValue={q}
      onChange={(event) => search(event.currentTarget.value.trim())}
    />
  );
}
