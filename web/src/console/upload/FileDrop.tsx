import { Stack, Text } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { IconCloudUpload } from '@tabler/icons-react';

interface Props {
  label: string;
  hint: string;
  /** The chosen file, whose name is shown instead of the label. */
  chosen?: File;
  onFiles: (files: File[]) => void;
  multiple?: boolean;
  disabled?: boolean;
}

export function FileDrop({ label, hint, chosen, onFiles, multiple = false, disabled }: Props) {
  return (
    <Dropzone
      onDrop={onFiles}
      multiple={multiple}
      disabled={disabled}
      inputProps={{ 'aria-label': label }}
    >
      <Stack align="center" ta="center" gap={4} py="md">
        <IconCloudUpload size={32} stroke={1.4} color="var(--mantine-color-dimmed)" />
        <Text fw={500}>{chosen?.name ?? label}</Text>
        <Text size="xs" c="dimmed" maw={480}>
          {hint}
        </Text>
      </Stack>
    </Dropzone>
  );
}
