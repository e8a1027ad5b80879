import { Button, Group, TextInput } from '@mantine/core';
import { useState, type Ref } from 'react';
import { useT } from '../translations';

interface ComposerProps {
  label: string;
  maxLength: number;
  action: { isPending: boolean; mutate: (text: string, then: { onSuccess: () => void }) => void };
  /** Whether the input takes the focus when its sheet opens. */
  focused?: boolean;
  ref?: Ref<HTMLInputElement>;
}

/** Shows a one-line input with a Send button. The text stays until the server has accepted it. */
export function Composer({ label, maxLength, action, focused, ref }: ComposerProps) {
  const t = useT();
  const [text, setText] = useState('');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate(text.trim(), { onSuccess: () => setText('') });
      }}
    >
      <Group gap="xs" wrap="nowrap">
        <TextInput
          ref={ref}
          flex={1}
          size="md"
          radius="xl"
          aria-label={label}
          placeholder={label}
          maxLength={maxLength}
          enterKeyHint="send"
          data-autofocus={focused}
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <Button type="submit" size="md" disabled={!text.trim()} loading={action.isPending}>
          {t('send')}
        </Button>
      </Group>
    </form>
  );
}
