// The inputs of a `Form`. Each finds its value, its words and its fault by its name.

import {
  Checkbox,
  Group,
  MultiSelect,
  PasswordInput,
  Select,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from '@mantine/core';
import { useEnum, useT, type EnumName } from '../words';
import { useField, type FieldProps } from './field';
import { readNumber, type NumberRules } from './numbers';
import { useTypedText, type TextCodec } from './use-typed-text';

export interface Option {
  value: string;
  label: string;
}

interface TextProps extends FieldProps {
  type?: 'url' | 'date';
  autoComplete?: string;
  placeholder?: string;
  autoFocus?: boolean;
}

export function Text({ type, autoComplete = 'off', placeholder, autoFocus, ...field }: TextProps) {
  const [value = '', set, props] = useField<string>(field);
  return (
    <TextInput
      {...props}
      {...{ type, autoComplete, placeholder, value, autoFocus }}
      data-autofocus={autoFocus}
      onChange={(event) => set(event.currentTarget.value || undefined)}
    />
  );
}

export function LongText(field: FieldProps) {
  const [value = '', set, props] = useField<string>(field);
  return (
    <Textarea
      {...props}
      autosize
      minRows={2}
      maxRows={12}
      value={value}
      onChange={(event) => set(event.currentTarget.value || undefined)}
    />
  );
}

export function Password({ isNew, ...field }: FieldProps & { isNew?: boolean }) {
  const t = useT();
  const [value = '', set, props] = useField<string>(field);
  return (
    <PasswordInput
      {...props}
      autoComplete={isNew ? 'new-password' : 'current-password'}
      visibilityToggleButtonProps={{ 'aria-label': t('reveal') }}
      value={value}
      onChange={(event) => set(event.currentTarget.value || undefined)}
    />
  );
}

export function IdInput({ required = true }: { required?: boolean }) {
  const t = useT();
  const [value = '', set, props] = useField<string>({ name: 'id', required });
  return (
    <TextInput
      {...props}
      data-autofocus
      pattern="[A-Za-z0-9_\-]{1,64}"
      title={t('hints.id')}
      placeholder={required ? undefined : t('idFromTitle')}
      value={value}
      onChange={(event) => set(event.currentTarget.value)}
    />
  );
}

export function Numeral({ decimals, signed, ...field }: FieldProps & NumberRules) {
  const { inputProps } = useTypedText<number>(field, {
    print: (value) => value?.toString() ?? '',
    parse: (text) => readNumber(text, { decimals, signed }),
  });
  // A phone's keypad for decimals has no minus sign.
  return <TextInput {...inputProps} autoComplete="off" inputMode={signed ? 'text' : 'decimal'} />;
}

export function Toggle({ fallback = false, ...field }: FieldProps & { fallback?: boolean }) {
  const [checked = fallback, set, props] = useField<boolean>(field);
  return (
    <Switch {...props} checked={checked} onChange={(event) => set(event.currentTarget.checked)} />
  );
}

/** A moment, typed in the browser's own time zone. */
export function Moment(field: FieldProps) {
  const [value, set, props] = useField<string>(field);
  const local = (time: Date) =>
    new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return (
    <TextInput
      {...props}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={value ? local(new Date(value)) : ''}
      onChange={({ currentTarget: { value } }) =>
        set(value ? new Date(value).toISOString() : undefined)
      }
    />
  );
}

export interface OneOfProps extends FieldProps {
  options: Option[];
  /** What choosing nothing means. Without it, something must be chosen. */
  none?: string;
  searchable?: boolean;
}

/** What is chosen stays on show, even if it is no longer on offer. */
function including(chosen: string[], options: Option[]) {
  const gone = chosen.filter((value) => !options.some((option) => option.value === value));
  return [...options, ...gone.map((value) => ({ value, label: value }))];
}

export function OneOf({ options, none, searchable, ...field }: OneOfProps) {
  const [value = '', set, props] = useField<string>(field);
  const offered = none ? [{ value: '', label: none }, ...options] : options;
  return (
    <Select
      {...props}
      data={including(value ? [value] : [], offered)}
      searchable={searchable}
      value={value || (none ? '' : null)}
      onChange={(next) => set(next || undefined)}
    />
  );
}

export function SomeOf({ options, ...field }: FieldProps & { options: Option[] }) {
  const [value = [], set, props] = useField<string[]>(field);
  return (
    <MultiSelect
      {...props}
      data={including(value, options)}
      searchable
      value={value}
      onChange={set}
    />
  );
}

export function Enum({ of, ...field }: Omit<OneOfProps, 'options'> & { of: EnumName }) {
  return <OneOf {...field} options={useEnum(of).options} />;
}

export function Enums({ of, ...field }: FieldProps & { of: EnumName }) {
  const [value = [], set, props] = useField<string[]>(field);
  const { options } = useEnum(of);
  return (
    <Checkbox.Group {...props} value={value} onChange={set}>
      <Group my={6}>
        {options.map((option) => (
          <Checkbox key={option.value} {...option} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

export function Words(field: FieldProps) {
  const t = useT();
  const [value = [], set, props] = useField<string[]>(field);
  return (
    <TagsInput
      {...props}
      placeholder={t('enterAdds')}
      splitChars={[',', '，']}
      value={value}
      onChange={set}
    />
  );
}

interface ParsedProps<Value> extends FieldProps, TextCodec<Value> {
  rows?: number;
}

/** A value that is easiest to edit as text, such as a long list. */
export function Parsed<Value>({ print, parse, rows = 1, ...field }: ParsedProps<Value>) {
  const { inputProps } = useTypedText(field, { print, parse });
  return <Textarea {...inputProps} autosize minRows={rows} maxRows={16} />;
}

/** A list of any length, with an entry on each line. */
export function Lines(field: FieldProps & { rows?: number }) {
  return (
    <Parsed<string[]>
      {...field}
      print={(lines = []) => lines.join('\n')}
      parse={(text) =>
        text
          .split('\n')
          .map((line) => line.trim())
          .filter(Boolean)
      }
    />
  );
}
