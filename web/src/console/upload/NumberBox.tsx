import { TextInput, type TextInputProps } from '@mantine/core';
import { useState } from 'react';
import { useT } from '../translations';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  width: number;
  /** Whether the box is marked as needing a number. */
  isMarked?: boolean;
  value: number | undefined;
  onChange: (number: number | undefined) => void;
}

/**
 * Edits an episode's number. It takes effect on Enter or on leaving the box, so that the row does
 * not move while it is typed. Enter does not submit, because the new plan is yet to be seen.
 */
export function NumberBox({ width, isMarked, value, onChange, ...restProps }: Props) {
  const t = useT();
  const [typed, setTyped] = useState<string>();
  const digits = typed?.normalize('NFKC').trim();
  const isReadable = digits === undefined || /^\d{0,5}$/.test(digits);

  function commit() {
    if (digits === undefined || !isReadable) return;
    onChange(digits === '' ? undefined : Number(digits));
    setTyped(undefined);
  }

  return (
    <TextInput
      {...restProps}
      ref={(input) => input?.setCustomValidity(isReadable ? '' : t('upload.badNumber'))}
      w={width}
      flex="none"
      inputMode="numeric"
      autoComplete="off"
      error={isMarked || !isReadable}
      value={typed ?? value?.toString() ?? ''}
      onChange={(event) => setTyped(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key !== 'Enter') return;
        event.preventDefault();
        commit();
      }}
    />
  );
}
