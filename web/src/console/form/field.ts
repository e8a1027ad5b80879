import type { FormErrors } from '@mantine/form';
import { createContext, use } from 'react';
import { ApiError, type Schemas } from '../../shared/api';
import { findTranslation, useT } from '../translations';
import { valueAt } from './values';

export interface FormState {
  values: object;
  /** The error messages, keyed by each field's path. */
  errors: FormErrors;
  set: (path: string, value: unknown) => void;
  /** Makes a submission wait for an upload that will fill a field. */
  waitFor: (upload: Promise<unknown>) => void;
}

export const FormContext = createContext<FormState>({
  values: {},
  errors: {},
  set: () => undefined,
  waitFor: () => undefined,
});

export interface FieldProps {
  name: string;
  /** The label and the hint default to the translations of the name's last segment. */
  label?: string;
  hint?: string;
  required?: boolean;
}

export const labelOf = (path: string) =>
  findTranslation(`labels.${path.split('.').at(-1) ?? ''}`) ?? path;

/** Returns a field's value, its setter, and the props that every input takes. */
export function useField<Value>({ name, label, hint, required }: FieldProps) {
  useT();
  const { values, errors, set } = use(FormContext);
  const props = {
    label: label ?? labelOf(name),
    description:
      hint ?? (label ? undefined : findTranslation(`hints.${name.split('.').at(-1) ?? ''}`)),
    error: errors[name],
    required,
    'data-field': name,
  };
  const value = (valueAt(values, name) ?? undefined) as Value | undefined;
  return [value, (next: Value | undefined) => set(name, next), props] as const;
}

/** Builds an error for a field that the page checked itself, in the same shape as the server's. */
export const fieldError = (field: string, message: string) =>
  new ApiError({ code: 'INVALID_INPUT', errors: [{ field, message }] });

/**
 * Assigns each error to its field, or to the closest parent that has an input: `tags[3]` goes to
 * `tags`.
 */
export function assignErrors(errors: Schemas['FieldError'][], form: HTMLElement | null) {
  const inputs = form?.querySelectorAll<HTMLElement>('[data-field]') ?? [];
  const fields = Array.from(inputs, (input) => input.dataset.field ?? '');
  const byField: FormErrors = {};
  const unassigned: Schemas['FieldError'][] = [];
  for (const error of errors) {
    const path = `${error.field.replaceAll(/\[(\d+)]/g, '.$1')}.`;
    const parents = fields.filter((name) => path.startsWith(`${name}.`));
    const closest = parents.sort((a, b) => b.length - a.length)[0];
    if (closest) byField[closest] ??= error.message;
    else unassigned.push(error);
  }
  return { byField, unassigned };
}
