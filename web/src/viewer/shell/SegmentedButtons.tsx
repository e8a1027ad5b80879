import { Button, Group } from '@mantine/core';

interface SegmentedButtonsProps<Value> {
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** Shows a row of buttons, of which one is selected. */
export function SegmentedButtons<Value extends string>({
  options,
  value,
  onChange,
}: SegmentedButtonsProps<Value>) {
  return (
    <Group gap={6}>
      {options.map((option) => (
        <Button
          key={option.value}
          size="xs"
          px={12}
          color={option.value === value ? 'gray.1' : 'dark.5'}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </Button>
      ))}
    </Group>
  );
}
