import { Avatar, Button, FileButton, Group, TextInput } from '@mantine/core';
import { IconPhoto } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { errorMessage, useT } from '../translations';
import { upload } from '../upload/upload';
import { useField, type FieldProps } from './field';

/** Edits an image's URL, which can be typed or come from uploading a file. */
export function ImageUrl(field: FieldProps) {
  const t = useT();
  const [value = '', set, props] = useField<string>(field);
  const sending = useMutation({
    mutationFn: (file: File) => upload(file),
    onSuccess: ({ url }) => set(url ?? value),
  });
  const fault = sending.error
    ? errorMessage(sending.error)
    : sending.data && !sending.data.url && t('upload.notAnImage');
  return (
    <TextInput
      {...props}
      error={props.error ?? fault}
      placeholder="https://"
      value={value}
      onChange={(event) => set(event.currentTarget.value || undefined)}
      styles={{ wrapper: { flex: 1, margin: 0 } }}
      inputContainer={(input) => (
        <Group gap="xs" wrap="nowrap" my={4}>
          <Avatar src={value || null} alt="" radius="sm" size={36}>
            <IconPhoto size={18} stroke={1.5} />
          </Avatar>
          {input}
          <FileButton
            accept="image/jpeg,image/png,image/gif,image/webp"
            onChange={(file) => file && sending.mutate(file)}
          >
            {(button) => (
              <Button {...button} variant="default" loading={sending.isPending}>
                {t('upload.image')}
              </Button>
            )}
          </FileButton>
        </Group>
      )}
    />
  );
}
